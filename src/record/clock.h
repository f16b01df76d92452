// Relates the agent's stamps, perf's CLOCK_MONOTONIC and the recording's nanoseconds.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct clock_reading {
    uint64_t stamp, monotonic;
};

// Conversions go from the latest reading, which is never far from what is being converted, so the
// two clocks cannot drift apart.
struct record_clock {
    bool uses_tsc;
    struct clock_reading start, latest;
    double nanoseconds_per_stamp;
};

// Whether the kernel trusts the time stamp counter to agree across CPUs.
bool record_clock_has_tsc(void);

void record_clock_start(struct record_clock *clock);

// Takes a new reading, and returns its time in the recording.
uint64_t record_clock_update(struct record_clock *clock);

// The recording's time at this moment. It leaves the latest reading as it is.
uint64_t record_clock_read(const struct record_clock *clock);
uint64_t record_clock_read_stamp(const struct record_clock *clock);

static inline uint64_t record_clock_now(const struct record_clock *clock) {
    return clock->latest.monotonic - clock->start.monotonic;
}

// Clamped to the recording so far, whatever the stamp.
static inline uint64_t record_clock_time(const struct record_clock *clock, uint64_t stamp) {
    uint64_t now = record_clock_now(clock);
    if (stamp >= clock->latest.stamp)
        return now;
    double age = (double)(int64_t)(clock->latest.stamp - stamp) * clock->nanoseconds_per_stamp;
    return age < (double)(int64_t)now ? now - (uint64_t)(int64_t)age : 0;
}

// Whether no CPU can have reached the stamp yet.
static inline bool record_clock_is_future(const struct record_clock *clock, uint64_t stamp) {
    const uint64_t skew = 1 << 30;
    return stamp > clock->latest.stamp + skew && stamp > record_clock_read_stamp(clock) + skew;
}

// The stamp at a time of the recording, past or future.
uint64_t record_clock_stamp(const struct record_clock *clock, uint64_t time);
