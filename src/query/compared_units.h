// The units of two recordings, paired by kind and name.
#pragma once

#include "query/comparison.h"
#include "query/units.h"

struct unit_pair {
    const struct unit_row *rows[SIDE_COUNT]; // one is NULL for a new or a vanished unit
};

struct compared_units {
    struct units sides[SIDE_COUNT];
    // Compilations and then processes, each by the size of the change in what the listing sorts by.
    ARRAY(struct unit_pair) pairs;
};

// They must be cleared either way.
bool compared_units_make(struct compared_units *compared, const struct selection *base,
                         const struct selection *current, struct unit_listing listing,
                         enum trace_measure measure, struct error *error);
void compared_units_clear(struct compared_units *compared);
