// A selection's range, cut into the columns of a picture.
#pragma once

#include "query/selection.h"

// Column n starts at start + n * step. The last may be shorter.
struct columns {
    uint64_t start, end, step;
    size_t count;
};

// `most` must be above zero.
static inline struct columns columns_of(const struct selection *selection, size_t most) {
    uint64_t start = selection->from, end = selection->trace->end_time;
    end = selection->to < end ? selection->to : end;
    uint64_t length = end > start ? end - start : 1;
    uint64_t step = (length - 1) / most + 1;
    return (struct columns){start, end > start ? end : start, step, (length - 1) / step + 1};
}

// A time outside the range is in the nearest column.
static inline size_t columns_find(const struct columns *columns, uint64_t time) {
    uint64_t column = time > columns->start ? (time - columns->start) / columns->step : 0;
    return column < columns->count ? column : columns->count - 1;
}
