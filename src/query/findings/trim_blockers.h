// The dynamic calls that the user's functions make or reach, each of which would likely stop a
// build that must resolve every call ahead of time, as Julia's --trim does. Top-level code is left
// out, since it runs while such a program is built.
#pragma once

#include "query/stacks/sites.h"

struct trim_blocker {
    struct site site; // the user's line, with its commonest signature
    uint64_t calls;   // zero if the call was compiled but never ran
};

struct trim_blockers {
    const struct trace *trace;
    ARRAY(struct trim_blocker) rows; // one for each line, by file and line
    bool knows_idle_sites;           // the recording also has the calls that did not run
};

// Fails if dispatch was not recorded. The blockers must be cleared either way.
bool trim_blockers_find(struct trim_blockers *blockers, const struct trace *trace,
                        struct filter filter, struct error *error);
void trim_blockers_clear(struct trim_blockers *blockers);
