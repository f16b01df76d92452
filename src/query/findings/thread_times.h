// Each thread's wall time, as time on a CPU and time off it. The three are measured apart, so their
// difference shows what the recording has missed.
#pragma once

#include "query/selection.h"

struct thread_time {
    const struct trace_thread *thread;
    uint64_t start, end; // of its first and last sample or wait, cut to the range
    uint64_t cpu, off_cpu;
    uint64_t idle; // the part of `off_cpu` that the selection leaves out
};

struct thread_times {
    ARRAY(struct thread_time) rows; // those with most time that is not idle first
};

// They must be cleared whether or not this fails.
bool thread_times_make(struct thread_times *times, const struct selection *selection,
                       struct error *error);
void thread_times_clear(struct thread_times *times);
