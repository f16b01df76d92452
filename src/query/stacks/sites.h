// A profile as a table by site: the innermost frame of the user's own code, or the innermost frame
// where there is none. What runs under MARKER_WICK is wick's doing, and has that as its site.
// Memory that went through a wrapper such as xmalloc has the wrapper's caller.
#pragma once

#include "query/stacks/profile.h"

// The thread's name and the site that ended most of a site's waiting.
struct site_waker {
    const char *thread, *function, *file; // all NULL if none is known, and "" where one is not
    uint32_t line;
    uint64_t value; // the part of the site's that it ended
};

// Texts are the trace's, and never NULL.
struct site {
    const char *function, *file, *module, *label, *detail;
    uint32_t line;
    uint32_t frame; // a row of the trace that it stands for, or zero for an empty stack
    uint64_t value, count, amount;
    struct latency latency;
    struct site_waker waker;
};

struct sites {
    ARRAY(struct site) rows; // largest first
    uint64_t total, count, amount;
    enum quantity_unit unit;
    const char *kind, *counted;
    bool has_scope_frames, has_latencies, lacks_counts;
};

struct sites sites_make(const struct profile *profile);
// With the innermost frame of each stack as its site, as a profile without source files has it.
struct sites sites_make_innermost(const struct profile *profile);
void sites_clear(struct sites *sites);

// Adds the figures of `more`.
void site_add(struct site *site, const struct site *more);
