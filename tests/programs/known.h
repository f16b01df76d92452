// Helpers for programs whose behaviour is known. None of them allocates.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// A function that stays a frame of its own, under its own name.
#ifdef __clang__
#define FRAME __attribute__((noinline, disable_tail_calls))
#else
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif
#define INLINE static inline __attribute__((always_inline))

// Keeps the compiler from removing an allocation.
INLINE void *keep(void *block) {
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

INLINE double seconds_of(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Uses that much of the thread's CPU time, nearly all of it in the calling function.
INLINE void burn(double seconds) {
    double end = seconds_of(CLOCK_THREAD_CPUTIME_ID) + seconds;
    while (seconds_of(CLOCK_THREAD_CPUTIME_ID) < end)
        for (volatile int turn = 0; turn < 100000; turn++)
            continue;
}

INLINE uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition); \
            exit(99);                                                       \
        }                                                                   \
    } while (0)
