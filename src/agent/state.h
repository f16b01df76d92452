// What every part of the agent needs to know: its settings, whether it is recording, and the time.
#pragma once

#include "wire/system.h"
#include "wire/wire.h"

#include <time.h>

// A function that the program calls in place of another, and which forwards the call. The recorder
// leaves such frames out of stacks, and shows what runs in the rest of the agent as [wick].
#define HOOK __attribute__((section("wick_hooks")))
#define EXPORTED_HOOK HOOK __attribute__((visibility("default")))
#define INSIDE_HOOK static inline __attribute__((always_inline))

enum agent_status {
    AGENT_UNSTARTED, // also what a forked child finds
    AGENT_STARTING,
    AGENT_RECORDING,
    AGENT_OFF,
};

// The kernel zeroes this page in a child, so even a fork that runs no handlers is noticed.
struct agent_process {
    _Alignas(SYSTEM_PAGE_SIZE) _Atomic enum agent_status status;
    _Atomic bool records_heap;
    _Atomic bool has_quick_heap;   // it records the heap of glibc, and there is no --delay
    _Atomic bool has_quick_scopes; // it records scopes, and stamps are rdtsc
    bool has_threads;
    int pid;
    struct wire_header *header;
};

extern struct agent_process agent_process;
extern struct wire_settings agent_settings;
extern _Atomic int agent_pauses;
extern int (*agent_clock_gettime)(clockid_t clock, struct timespec *time);

static inline bool agent_is_recording(void) {
    return atomic_load_explicit(&agent_process.status, memory_order_acquire) == AGENT_RECORDING;
}

static inline bool agent_records_costs(uint64_t stamp) {
    return stamp >= agent_settings.first_stamp &&
           !atomic_load_explicit(&agent_pauses, memory_order_relaxed);
}

// The recorder has finished or died: from now on the hooks only forward.
static inline void agent_turn_off(void) {
    agent_process.records_heap = agent_process.has_quick_heap = agent_process.has_quick_scopes =
        false;
    agent_process.status = AGENT_OFF;
}

static inline uint64_t agent_stamp(void) {
    if (__builtin_expect(agent_settings.flags & WIRE_TSC, 1))
        return __builtin_ia32_rdtsc();
    struct timespec time;
    agent_clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// For what happened just before. rdtsc may run ahead of earlier loads, such as the one that found a
// block freed by another thread. The fence doubles its cost, so a lone thread goes without.
static inline uint64_t agent_stamp_after(void) {
    bool is_tsc = agent_settings.flags & WIRE_TSC; // nothing overlaps what follows the fence
    if (agent_process.has_threads)
        __asm__ volatile("lfence" : : : "memory");
    return __builtin_expect(is_tsc, 1) ? __builtin_ia32_rdtsc() : agent_stamp();
}
