// Makes nested spans of what tracers write for one thread: whole spans, beginnings and ends, in any
// order and not always in pairs.
#pragma once

#include "base/array.h"

#include <stdbool.h>

enum span_mark_type {
    MARK_WHOLE,
    MARK_BEGIN,
    MARK_END,
};

struct span_mark {
    uint64_t start, end; // of any but a whole span, `start` is its time
    uint32_t name;       // by which an end finds its beginning; 0 ends the innermost
    uint32_t location;   // the caller's, as is `unit`
    uint32_t unit;
    uint32_t order; // set here
    enum span_mark_type type;
};

typedef ARRAY(struct span_mark) span_mark_array;

// What had to be put right.
struct span_repairs {
    uint64_t unended, stray_ends, overlaps;
    uint64_t overlap_time; // that was cut from spans which outlasted the span around them
};

// Leaves only spans, by start and outer before inner, of which any two nest or are apart. One that
// never ends lasts until `last_time`.
void thread_spans_nest(span_mark_array *marks, uint64_t last_time, struct span_repairs *repairs);
