#include "record/clock.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <x86intrin.h>

bool record_clock_has_tsc(void) {
    char name[16] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    bool has_tsc = file && fgets(name, sizeof name, file) && strcmp(name, "tsc\n") == 0;
    if (file)
        fclose(file);
    return has_tsc;
}

static uint64_t monotonic(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t fenced_tsc(void) {
    _mm_lfence();
    uint64_t stamp = __rdtsc();
    _mm_lfence();
    return stamp;
}

// Of a few tries, the one that was least disturbed.
static struct clock_reading read_both(bool uses_tsc) {
    struct clock_reading best = {.monotonic = monotonic()};
    best.stamp = best.monotonic;
    uint64_t shortest = UINT64_MAX;
    for (int attempt = 0; uses_tsc && attempt < 3; attempt++) {
        uint64_t before = fenced_tsc(), time = monotonic(), length = fenced_tsc() - before;
        if (length < shortest) {
            shortest = length;
            best = (struct clock_reading){before + length / 2, time};
        }
    }
    return best;
}

void record_clock_start(struct record_clock *clock) {
    clock->uses_tsc = record_clock_has_tsc();
    clock->start = clock->latest = read_both(clock->uses_tsc);
    clock->nanoseconds_per_stamp = 1;
}

uint64_t record_clock_update(struct record_clock *clock) {
    clock->latest = read_both(clock->uses_tsc);
    if (clock->latest.stamp > clock->start.stamp && record_clock_now(clock))
        clock->nanoseconds_per_stamp =
            (double)record_clock_now(clock) / (double)(clock->latest.stamp - clock->start.stamp);
    return record_clock_now(clock);
}

uint64_t record_clock_read(const struct record_clock *clock) {
    return monotonic() - clock->start.monotonic;
}

uint64_t record_clock_read_stamp(const struct record_clock *clock) {
    return clock->uses_tsc ? fenced_tsc() : monotonic();
}

uint64_t record_clock_stamp(const struct record_clock *clock, uint64_t time) {
    double stamps = ((double)time - (double)record_clock_now(clock)) / clock->nanoseconds_per_stamp;
    return stamps < 0x1p62 ? clock->latest.stamp + (uint64_t)(int64_t)stamps : UINT64_MAX - 1;
}
