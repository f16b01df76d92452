// Adds up events that differ only in their time, so that a million a second make a small file.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "trace/writer.h"

// A zeroed one is empty.
struct event_sums {
    ARRAY(struct event_sum {
        uint32_t kind;
        struct trace_event event;
    })
    sums;
    struct map by_hash; // positions from 1
    uint64_t interval;  // the number of the stretch of time that they are in
};

// A sum has the time of its first event, and covers at most 10 ms.
void event_sums_add(struct event_sums *sums, struct trace_writer *writer, uint32_t kind,
                    const struct trace_event *event);

// Writes them all, and frees the memory.
void event_sums_write(struct event_sums *sums, struct trace_writer *writer);
