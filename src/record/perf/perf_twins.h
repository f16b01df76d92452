// Drops the records that a thread makes twice.
//
// A thread that starts while wick attaches may inherit any part of its creator's events, and the
// kernel does not say which. It is given a full set of its own, so it and all that it starts can
// have an event twice. For each thread, CPU and listener, the first event to speak is the one
// heard.
#pragma once

#include "base/map.h"

#include <stdbool.h>

struct twin_record {
    uint32_t type, tid; // PERF_RECORD_*, and the thread that made it
    uint64_t time, id;
};

// Kept with each ring.
struct twin_memory {
    struct twin_record last;
    bool was_kept;
};

// A zeroed one is empty.
struct perf_twins {
    struct map threads; // by tid: a map from each CPU and listener to the id that is heard
};

// Call with each record, in the order of the merge.
bool perf_twins_keep(struct perf_twins *twins, struct twin_memory *ring, int cpu,
                     const void *listener, struct twin_record record);
void perf_twins_clear(struct perf_twins *twins);
