// The programs here run the same instructions every time, so that two tools can count them.
#pragma once

#include <stdio.h>

// Stays a function of its own, and may still make tail calls.
#ifdef __clang__
#define CASE __attribute__((noinline, used))
#else
#define CASE __attribute__((noipa))
#endif
#define RARE __attribute__((noinline, cold))

#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))
// Shows the sum of an expression in `turn`.
#define SHOW_SUM(turns, value)                     \
    do {                                           \
        long sum = 0;                              \
        for (int turn = 0; turn < (turns); turn++) \
            sum += (long)(value);                  \
        printf("%s = %ld\n", #value, sum);         \
    } while (0)
