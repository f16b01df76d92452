// Writes what perf's samples count, summed, for the sources whose events have no duration.
#pragma once

#include "record/perf/perf_sample.h"

struct counted_events {
    struct recording *recording;
    enum record_source source;
    uint32_t kind;
    uint64_t truncated;
};

struct counted_stack {
    uint32_t row;
    bool is_truncated;
};

// The user's frames and the kernel's; never an empty stack.
struct counted_stack counted_stack_of(const struct perf_sample *sample);

// Does nothing before --delay, or while the program has paused the recording.
void counted_events_add(struct counted_events *events, const struct perf_sample *sample,
                        struct counted_stack stack, trace_string label, uint64_t weight);

// Writes how many stacks were truncated since the last call.
void counted_events_flush(struct counted_events *events);
