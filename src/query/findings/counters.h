// The values that a selection gave to the program's own counters.
#pragma once

#include "query/selection.h"

struct counter {
    const char *name;
    uint64_t last, lowest, highest;
    uint64_t last_time;
    uint64_t count; // the times that it was set
};

struct counters {
    ARRAY(struct counter) rows; // by name
};

// The counters must be cleared whether or not this fails.
bool counters_make(struct counters *counters, const struct selection *selection,
                   struct error *error);
void counters_clear(struct counters *counters);
