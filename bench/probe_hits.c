// Fires one USDT probe in bursts, from a stack that is as deep as an ordinary program's. The pauses
// let a recorder keep every hit: one that it drops costs much less.
#include <stdio.h>
#include <stdlib.h>
#include <sys/sdt.h>
#include <time.h>
#include <unistd.h>

enum {
    DEPTH = 12,
    FRAME_BYTES = 512,
    BURST = 500,
    PAUSE_MICROSECONDS = 10000,
};

static double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((noinline)) static double fire(long count) {
    double used = 0;
    for (long burst = 0; burst < count / BURST; burst++) {
        used -= cpu_seconds();
        for (int hit = 0; hit < BURST; hit++)
            STAP_PROBE1(bench, hit, hit % 16);
        used += cpu_seconds();
        usleep(PAUSE_MICROSECONDS);
    }
    return used;
}

__attribute__((noinline)) static double descend(int depth, long count) {
    volatile char frame[FRAME_BYTES] = {0};
    return (depth ? descend(depth - 1, count) : fire(count)) + frame[0];
}

// Prints the CPU time of the hits.
int main(int argc, char **argv) {
    return argc != 2 || printf("%f\n", descend(DEPTH, strtol(argv[1], NULL, 10))) < 0;
}
