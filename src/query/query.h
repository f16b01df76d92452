// A question about a recording: a kind, a filter and a shape. A zeroed query asks for all CPU time.
//
// It is answered in steps, each with a header of its own:
//   selection.h   checks the filter, and marks the contexts and categories that pass it
//   profile.h     adds up events or memory changes by process, stack and label
//   call_tree.h   and sites.h give a profile its shape
// A histogram or a series over time needs single values or their order, so histogram.h and series.h
// start from the selection.
#pragma once

#include "trace/model.h"

#include <stdbool.h>

struct optional_number {
    bool given;
    uint64_t value;
};

struct filter {
    uint64_t from;             // the range includes `from` and excludes `to`
    struct optional_number to; // the end of the recording if not given
    struct optional_number pid, unit;
    const char *thread;   // a tid or a name, or NULL
    const char *category; // of memory, or NULL
    bool idle;            // keeps the waits of idle workers, as choosing a thread does
};

enum query_weight {
    WEIGHT_OF_KIND,
    WEIGHT_COUNT,
    WEIGHT_BYTES,
    WEIGHT_TIME,
};

enum query_frames {
    FRAMES_OF_KIND,
    FRAMES_CODE,
    FRAMES_SCOPES,
};

struct tree_shape {
    bool lines;              // a frame for each line, not each function
    bool reverse;            // innermost frames first
    bool collapse_recursion; // a frame that is already on the path returns to it
    bool internals;          // a runtime's plumbing is not folded away
    bool wakers;             // after each wait comes the stack that ended it, innermost first
    bool chart;              // thread by thread and in order of time; only neighbours are merged
};

struct query {
    const char *kind; // NULL for cpu
    struct filter filter;
    enum trace_measure measure;
    enum query_weight weight;
    enum query_frames frames;
    struct tree_shape shape;
    bool keeps_workers; // a profile's entries of different threads or units stay apart
};

#define KIND_ALLOC "alloc"
#define KIND_PEAK "peak"
#define KIND_LIVE "live"

static inline const char *query_kind(const struct query *query) {
    return query->kind ? query->kind : KIND_CPU;
}

static inline const char *query_measure_name(enum trace_measure measure) {
    static const char *const names[MEASURE_COUNT] = {"requested", "allocated", "backing"};
    return names[measure];
}
