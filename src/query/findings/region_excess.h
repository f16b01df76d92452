// Finds a compilation that creates so many regions that their number is a fault in itself: one is
// usually being made in a loop.
#pragma once

#include "query/stacks/sites.h"
#include "query/units.h"

struct region_excess {
    const struct trace_unit *unit; // the one with the most, or NULL if none has too many
    uint64_t regions;
    uint64_t median;  // of all the compilations
    size_t others;    // further compilations that have too many
    struct site site; // the scope in which it creates the most
};

// `units` are those that `filter` selects.
bool region_excess_find(struct region_excess *excess, const struct units *units,
                        struct filter filter, struct error *error);
