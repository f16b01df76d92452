// Prints the nanoseconds of the calling thread that a scope takes, then the floor for that: two
// readings of the time stamp counter and two stores. Usage: scopes COUNT
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <wick.h>
#include <x86intrin.h>

enum {
    ROUNDS = 100,
    STAMPS = 1 << 19, // as many bytes as a ring has
};

static volatile uint64_t stamps[STAMPS];

static double thread_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv) {
    long count = argc > 1 ? atol(argv[1]) / ROUNDS : 0;
    double scopes = 0, floor = 0;
    size_t next = 0;
    // In turns, so that both meet the same machine.
    for (int round = 0; round < ROUNDS; round++) {
        double start = thread_time();
        for (long turn = 0; turn < count; turn++) {
            WICK_SCOPE("phase");
            __asm__ volatile("" : : : "memory");
        }
        double middle = thread_time();
        for (long turn = 0; turn < count; turn++) {
            stamps[next++ % STAMPS] = __rdtsc();
            stamps[next++ % STAMPS] = __rdtsc();
        }
        scopes += middle - start;
        floor += thread_time() - middle;
    }
    printf("%f %f\n", scopes / (double)(count * ROUNDS), floor / (double)(count * ROUNDS));
    return 0;
}
