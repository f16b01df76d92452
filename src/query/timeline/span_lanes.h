// Spans in lanes, one for each thread and depth, with the narrow ones merged. Private to this
// layer.
//
// Time is cut into cells of a power of two, and the spans that are shorter than a cell and start in
// the same one become a run. Cells nest, so runs can be merged again at any coarser grain, with the
// same result as their spans.
#pragma once

#include "trace/reader.h"

struct span_run {
    uint64_t start, end;
    uint64_t longest; // the duration of the first longest span
    uint32_t context; // of that span
    uint32_t count;
};

typedef ARRAY(struct span_run) span_run_array;

static inline struct span_run span_run_of(const struct trace_event *span) {
    uint64_t end = span->time + span->duration;
    return (struct span_run){span->time, end < span->time ? UINT64_MAX : end, span->duration,
                             span->context, 1};
}

// A cell lasts 2 to the power of `grain` nanoseconds.
static inline bool span_runs_share_cell(const struct span_run *left, const struct span_run *right,
                                        unsigned grain) {
    return !((left->longest | right->longest | (left->start ^ right->start)) >> grain);
}

// `next` does not start before `run`.
static inline void span_run_merge(struct span_run *run, const struct span_run *next) {
    run->end = next->end > run->end ? next->end : run->end;
    run->count += next->count;
    if (next->longest > run->longest) {
        run->longest = next->longest;
        run->context = next->context;
    }
}

// The grain of the longest cell that is no longer than `duration`.
static inline unsigned span_grain_of(uint64_t duration) {
    return 63 - (unsigned)__builtin_clzll(duration | 1);
}

struct span_lanes {
    uint32_t *of_context;    // lanes are numbered from 1; a context without spans has 0
    uint32_t *thread_starts; // by thread: its outermost lane; one more item ends the last thread's
    size_t count;
};

struct span_lanes span_lanes_make(const struct trace *trace);
void span_lanes_clear(struct span_lanes *lanes);
