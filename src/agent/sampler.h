// Samples a thread's CPU time from inside it, on a timer of its own CPU clock. It does all the
// sampling where perf is refused, and otherwise what perf cannot see: stacks deeper than perf
// copies and, without privilege, time in the kernel.
#pragma once

#include "agent/ring.h"
#include "agent/unwinder.h"

enum {
    THREAD_NAME_SIZE = 16
};

enum {
    // glibc keeps this signal for telling other threads about a setuid call. It lets no program
    // block, catch or wait for it, so the program's own use of signals, SIGPROF included, can never
    // meet the sampler's. The kernel raises a CPU timer's signal on the way back to user mode, so
    // it interrupts no system call either, but for one that a stop has already broken into.
    SAMPLE_SIGNAL = 33,
};

struct sampler {
    struct ring ring;
    struct stack_bounds *bounds;
    bool has_timer;
    int timer;
    struct wire_cpu_time accounted;
    uint64_t exact_time;
    uint64_t young_until; // on the thread's exact CPU clock; zero once that is past
    char name[THREAD_NAME_SIZE];
    struct unwinder unwinder;
};

// Sees to it that the signal is taken back from libc, which claims it for its first thread.
void sampler_initialise(void);

// After libc has installed its own handler for SAMPLE_SIGNAL.
void sampler_reclaim_signal(void);

// Makes the timer, which does not run yet. These two apply to the calling thread.
bool sampler_prepare(struct sampler *sampler);
void sampler_start(struct sampler *sampler);

void sampler_stop(struct sampler *sampler);

// Records the time from the exec that started this program until now.
void sampler_record_startup(struct sampler *sampler);

struct wire_cpu_time sampler_cpu_time(void);
