// Memory over time, to be drawn stacked. Each column stands for its highest point, so no spike is
// lost and the highest column is the peak. Unlike those of a series, the categories add up to it.
#pragma once

#include "query/timeline/columns.h"

struct memory_layer {
    const char *category;
    uint64_t *values; // by column
};

struct memory_chart {
    struct columns columns;
    // By column, or NULL if it was not recorded. A process's backing is its resident size.
    uint64_t *totals[MEASURE_COUNT];
    enum trace_measure stacked;
    ARRAY(struct memory_layer) layers; // the selection's categories, in the recording's order
};

// `measure` is stacked, except that allocated bytes stand in for a process's backing. The chart
// must be cleared whether or not this fails.
bool memory_chart_make(struct memory_chart *chart, const struct selection *selection,
                       enum trace_measure measure, size_t columns, struct error *error);
void memory_chart_clear(struct memory_chart *chart);

struct memory_peak {
    uint64_t bytes, time;
    enum trace_measure measure; // as `stacked` above
};

// The first highest point of the range.
bool memory_peak_find(struct memory_peak *peak, const struct selection *selection,
                      enum trace_measure measure, struct error *error);
