// Listens to a tracepoint for its fields, and for stacks as far as the recorder can keep up.
//
// A copy of the stack is a hundred times the size of the rest of a hit, so a burst fills any ring.
// Each hit is therefore taken twice, in separate rings: bare, and with its stack. Then a burst
// costs some stacks, but counts, arguments and latencies stay exact.
#pragma once

#include "record/perf/tracepoint.h"

enum {
    // As much as perf takes. A copy that runs into the end of the stack costs a page fault, which
    // is half as much again as a hit.
    HIT_STACK_SIZE = 8 << 10
};

struct hit {
    const struct perf_sample *sample;
    uint32_t stack;    // if stacks are wanted; only [truncated] where the copy was dropped
    bool is_truncated; // also where it was dropped
    bool is_dropped;
};

// Its owner sets the first four, and keeps it in place until perf_close.
struct hit_listener {
    enum record_source source;
    uint32_t stack_size; // to copy, or zero for no stacks
    void (*on_hit)(struct hit_listener *listener, const struct hit *hit);
    void (*on_lost)(struct hit_listener *listener); // may be NULL

    struct tracepoint tracepoint;
    struct perf_listener bare, stacked;
    struct early_stack *early; // for each CPU
    uint64_t dropped_stacks;
};

// As tracepoint_load. Clear the listener either way.
bool hit_listener_load(struct hit_listener *listener, const char *group, const char *name,
                       struct error *error);

// After the load: leaves out of the samples what a uprobe does not need.
void hit_listener_expect_uprobe(struct hit_listener *listener);

// Listens to the whole program: from its start or, if `is_late`, from now on.
bool hit_listener_open(struct hit_listener *listener, struct perf *perf, bool is_late,
                       struct error *error);

// Notes how many stacks were dropped.
void hit_listener_clear(struct hit_listener *listener, struct recording *recording);
