// What each line of one source file costs, in every kind that the recording has.
#pragma once

#include "base/quantity.h"
#include "query/selection.h"

// A label's part of a line's own cost. Texts are the trace's.
struct line_label {
    const char *label;
    const char *target; // of a dispatch; else NULL
    uint64_t value, count;
};

struct line_cost {
    uint32_t line;
    uint32_t kind;                   // in `kinds`
    uint64_t own;                    // where the line is the site
    uint64_t total;                  // wherever it is on the stack, and once for each stack
    ARRAY(struct line_label) labels; // largest first
};

struct kind_total {
    const char *name;
    enum quantity_unit unit;
    uint64_t total; // of the selection
};

struct source_costs {
    ARRAY(struct kind_total) kinds;
    ARRAY(struct line_cost) rows; // by line, then kind
};

// A category and the measure apply to the kinds that have them. The costs must be cleared whether
// or not this fails.
bool source_costs_make(struct source_costs *costs, const struct selection *selection,
                       enum trace_measure measure, trace_string file, struct error *error);
void source_costs_clear(struct source_costs *costs);
