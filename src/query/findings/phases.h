// The scopes that took the most wall time, as an outline that is short enough to read. A recursive
// scope appears once on its path.
#pragma once

#include "query/selection.h"
#include "query/stacks/call_tree.h"

struct phase {
    const char *name, *file;
    uint32_t line, depth; // the outermost have depth 0
    uint64_t total, self;
    uint64_t count; // the times that it ran
};

struct phases {
    ARRAY(struct phase) rows; // each followed by those nested in it, longest first
    uint64_t total;           // over all threads, so it may exceed the time that passed
    size_t omitted;
    struct arena text;
};

// Keeps the `limit` longest, with no rows if no scope ran. The phases must be cleared whether or
// not this fails.
bool phases_make(struct phases *phases, const struct selection *selection, size_t limit,
                 struct error *error);
void phases_clear(struct phases *phases);
