// Finds the ranges, which may nest or overlap, that contain an address. A zeroed table is empty.
#pragma once

#include "base/array.h"

#include <stdint.h>

struct range {
    uint64_t start, end, value;
    size_t overlapping; // how far back the nearest range is that reaches this one's start, or 0
};

typedef ARRAY(struct range) range_table;

static inline void ranges_add(range_table *table, uint64_t start, uint64_t end, uint64_t value) {
    ARRAY_PUSH(*table, {.start = start, .end = end, .value = value});
}

// Needed between adding and searching. Ranges with the same start keep their order.
void ranges_sort(range_table *table);

// The last range that starts at or before `address`, wherever it ends, or NULL.
const struct range *ranges_before(const range_table *table, uint64_t address);

// The ranges that contain `address`, latest start first, and then NULL.
const struct range *ranges_find(const range_table *table, uint64_t address);
const struct range *ranges_find_next(const struct range *range, uint64_t address);
