// A profile as a table by site: the innermost frame of the user's own code, or the innermost frame
// where there is none. What runs under MARKER_WICK is wick's doing, and has that as its site.
// Memory that went through a wrapper such as xmalloc has the wrapper's caller.
#pragma once

#include "query/profile.h"

// Texts are the trace's, and never NULL.
struct site {
    const char *function, *file, *module, *label, *detail;
    uint32_t line;
    uint32_t frame; // a row of the trace that it stands for, or zero for an empty stack
    uint64_t value, count, amount;
};

struct sites {
    ARRAY(struct site) rows; // largest first
    uint64_t total, count;
    enum quantity_unit unit;
    const char *kind, *counted;
    bool has_scope_frames;
};

struct sites sites_make(const struct profile *profile);
void sites_clear(struct sites *sites);
