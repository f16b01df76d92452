// What a managed runtime did for each line of the user's code, gathered from the kinds that any
// runtime can report. The runtime's start-up has no such line, and its compiler's work is left out.
#pragma once

#include "base/interner.h"
#include "query/stacks/callees.h"

enum runtime_cost {
    COST_DISPATCH,
    COST_CONVERSION, // implicit ones that allocate; their value is bytes
    COST_ALLOCATION,
    COST_SURVIVAL,
    COST_COMPILATION,
    COST_RECOMPILATION,
    COST_SAFEPOINT, // slow ones only
    COST_FORCED_COLLECTION,
    COST_CPU, // outside compilations and collections
    COST_COUNT
};

struct line_sum {
    uint64_t value, count;
    struct site largest; // the function and label that have most of the value
};

struct runtime_line {
    const char *file;
    uint32_t line;
    struct line_sum sums[COST_COUNT];
    // Of the function that is called most. Its commonest signature is the `largest` of dispatch.
    uint64_t callee_calls, callee_signatures;
};

struct runtime_total {
    uint64_t value, count;
};

struct runtime_lines {
    ARRAY(struct runtime_line) rows;
    struct runtime_total own[COST_COUNT]; // over the rows
    struct runtime_total all[COST_COUNT]; // with what has no line of the user's
    struct runtime_total collections, compilations;
    // The collections that the program's allocations caused, without the waits for slow safepoints.
    struct runtime_total pauses;
    uint64_t mark_time; // of those and the forced ones

    struct interner files;
    struct map numbers;
};

enum {
    SLOW_SAFEPOINT_NANOSECONDS = 1000000
};

// The filter's category is ignored. The lines must be cleared whether or not this fails.
bool runtime_lines_make(struct runtime_lines *lines, const struct trace *trace,
                        struct filter filter, struct error *error);
void runtime_lines_clear(struct runtime_lines *lines);

// A tag of the latest recompilation with this name that has it, or NULL.
const char *runtime_recompilation_tag(const struct trace *trace, const char *name, const char *key);
