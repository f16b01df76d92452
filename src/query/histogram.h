// How durations or sizes are spread over the powers of two.
#pragma once

#include "base/quantity.h"
#include "query/waits.h"

enum {
    HISTOGRAM_BUCKETS = 65 // one for zero, and one for each bit
};

struct histogram_bucket {
    uint64_t count, total;
};

struct histogram {
    struct histogram_bucket buckets[HISTOGRAM_BUCKETS];
    unsigned first, end; // the buckets outside these are empty
    uint64_t count, total;
    enum quantity_unit unit;
    const char *counted, *source;
    bool is_approximate; // some values are the mean of several that may lie in other buckets
    struct idle_time idle;
};

// Takes each scope, block or event that starts in the range, whole. `glob`, if there is one, must
// match a scope's name, or else the label.
bool histogram_make(struct histogram *histogram, const struct selection *selection,
                    const struct query *query, const char *glob, struct error *error);

// Where `count` values that add up to `total` belong.
static inline unsigned histogram_bucket_of(uint64_t total, uint64_t count) {
    uint64_t mean = count > 1 ? total / count : total;
    return mean ? HISTOGRAM_BUCKETS - 1 - (unsigned)__builtin_clzll(mean) : 0;
}

// A bucket holds the values from its low up to but not including its high.
static inline uint64_t histogram_high(unsigned bucket) {
    return bucket < HISTOGRAM_BUCKETS - 1 ? UINT64_C(1) << bucket : UINT64_MAX;
}

static inline uint64_t histogram_low(unsigned bucket) {
    return bucket ? histogram_high(bucket - 1) : 0;
}
