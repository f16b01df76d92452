// The perf counters that --event knows, under the names that `perf list` gives them.
#pragma once

#include "base/error.h"

#include <stdint.h>

struct counter_choice {
    char name[64]; // as it was given, without the period
    uint64_t config;
    uint64_t period;
    uint32_t type;
    bool is_clock;     // it counts nanoseconds
    bool needs_kernel; // it happens only there
};

// Reads NAME or NAME/PERIOD. A clock's usual period is `clock_period`.
bool counter_choose(struct counter_choice *choice, const char *text, uint64_t clock_period,
                    struct error *error);
