// What a recording holds and what it lacks, as a whole.
#pragma once

#include "query/caveats.h"
#include "query/roots.h"

// The blocks that hold one kind of data.
struct inventory_part {
    const char *name;
    uint64_t bytes, rows; // the bytes are those in the file, headers included
};

struct inventory {
    const struct trace *trace;
    ARRAY(struct inventory_part) parts; // largest first
    text_array kinds;                   // that can be queried
    ARRAY(const char *) sampled_kinds;  // those of them that the recorder says are not exact
    ARRAY(const struct trace_source *) sources;      // each with each method once
    ARRAY(const struct trace_module *) poor_modules; // that lack names or lines
    uint64_t lost_events, truncated_stacks, unmatched_frees, missed_frees;
    uint64_t lost_samples; // those of the lost events that are CPU samples
    struct roots roots;
    struct caveats caveats;
};

// `selection` is of everything. The inventory must be cleared whether or not this fails.
bool inventory_make(struct inventory *inventory, const struct selection *selection,
                    struct error *error);
void inventory_clear(struct inventory *inventory);
