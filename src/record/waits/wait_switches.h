// Waits from perf's records of context switches, which give their exact times.
//
// With access to the kernel, a sample at each switch gives the stack, and one at each wake-up the
// waker's. Those cost far more than the bare records, so while switches come fast only a fraction
// is sampled. Any other site comes from a look through /proc, if the wait lasts until one.
#pragma once

#include "record/perf/tracepoint.h"
#include "record/waits/wait_peeks.h"

struct wait_switches {
    struct wait_threads *threads;
    struct perf_listener times, every_stack, some_stacks, wakers;
    struct tracepoint waking;
    struct tep_format_field *woken_field;
    bool has_stacks, has_wakers;
    int keeper;        // of the tracepoint, if `has_wakers`
    bool is_thinned;   // `every_stack` and `wakers` are off
    int64_t allowance; // of switches, before that happens
    uint64_t allowed_until;
    unsigned rested_rounds; // since `some_stacks` was last on
};

// `switches` is zeroed, and stays in place. Clear it whether or not this succeeds.
bool wait_switches_open(struct wait_switches *switches, struct wait_threads *threads,
                        struct error *error);
void wait_switches_clear(struct wait_switches *switches);

// Before the merge, and after it.
void wait_switches_look(struct wait_switches *switches, struct wait_peeks *peeks);
void wait_switches_settle(struct wait_switches *switches, struct wait_peeks *peeks);

// A new thread begins by waiting for a CPU.
void wait_switches_start(struct waiter *waiter, uint64_t time);

// A thread that was there before wick counts as waiting, unless its first switch is off the CPU.
void wait_switches_assume(struct waiter *waiter, uint64_t time);

// The thread, or the recording, has ended.
void wait_switches_finish(struct wait_threads *threads, struct waiter *waiter, uint64_t time);
