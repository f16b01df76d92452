// The units of two recordings, paired by kind and name. Each figure is one measurement, so there is
// no test for noise.
#pragma once

#include "query/comparison/comparison.h"
#include "query/units.h"

struct unit_pair {
    const struct unit_row *rows[SIDE_COUNT]; // one is NULL for a new or a vanished unit
    // Zero where a row is NULL. The base's are scaled, once normalized.
    uint64_t peaks[SIDE_COUNT], times[SIDE_COUNT];
};

struct compared_units {
    struct units sides[SIDE_COUNT];
    enum unit_order order;
    // Compilations and then processes, each by the size of the change in what the listing sorts by.
    ARRAY(struct unit_pair) pairs;
    struct caveats caveats, flaws; // as of a comparison
};

// The peaks are of `measure`. They must be cleared either way.
bool compared_units_make(struct compared_units *compared, const struct selection *base,
                         const struct selection *current, struct unit_listing listing,
                         enum trace_measure measure, struct error *error);

// Scales the base's compilations, and its processes, to the sums of the current ones.
void compared_units_normalize(struct compared_units *compared);

void compared_units_clear(struct compared_units *compared);

// The current row, or else the base's.
static inline enum side unit_pair_side(const struct unit_pair *pair) {
    return pair->rows[SIDE_CURRENT] ? SIDE_CURRENT : SIDE_BASE;
}

static inline enum trace_unit_kind unit_pair_kind(const struct unit_pair *pair) {
    return pair->rows[unit_pair_side(pair)]->unit->kind == UNIT_PROCESS ? UNIT_PROCESS
                                                                        : UNIT_COMPILATION;
}

// By side.
static inline const uint64_t *unit_pair_figures(const struct unit_pair *pair,
                                                enum unit_order order) {
    return order == UNITS_BY_TIME ? pair->times : pair->peaks;
}
