// Memory over time, by category. Each bucket holds the most that was live at any point in it, so
// that no spike is lost however few buckets there are.
#pragma once

#include "query/selection.h"

struct series_line {
    const char *category; // NULL for all of them together
    uint64_t *values;     // by bucket
    uint64_t peak;
};

struct series {
    uint64_t start, end, step; // bucket n starts at start + n * step; the last may be shorter
    size_t bucket_count;
    struct series_line total;
    ARRAY(struct series_line) categories; // those that held anything, highest peak first
};

// Covers the part of the range in which the selection exists, with at most `buckets` buckets, which
// must be above zero. The series must be cleared whether or not this fails.
bool series_make(struct series *series, const struct selection *selection,
                 enum trace_measure measure, size_t buckets, struct error *error);
void series_clear(struct series *series);
