// What the kernel is to read when a uprobe fires, in its own syntax, and what came of that.
#pragma once

#include "record/perf/tracepoint.h"
#include "symbols/operand.h"
#include "wire/functions.h"

enum {
    UPROBE_MOST_FETCHES = 16
};

// An operand, and then the expression's offsets and loads; its `argument` is ignored. The format is
// NAME_STRING for the C string at the result. So a zeroed expression gives the operand itself.
struct uprobe_fetch {
    struct operand operand;
    struct wire_name_expression expression;
};

struct uprobe_value {
    bool is_known;      // not if the memory could not be read, or a string exceeds 4,095 bytes
    bool was_read_late; // by the recorder, so the program may have changed it
    bool is_cut;        // a string that filled the hit
    uint64_t number;    // with its sign extended, if the operand has one
    const char *text;   // of a string: not ended by a NUL, and valid only during the call
    size_t length;
};

// Where one fetch's results are in a hit.
struct uprobe_fields {
    struct tep_format_field *value, *helper;
};

// Why the value will never be known, or NULL.
const char *uprobe_fetch_obstacle(const struct uprobe_fetch *fetch);

// Writes the definitions of the fetch's fields, and their types alone.
void uprobe_fetch_define(const struct uprobe_fetch *fetch, size_t position, FILE *definitions,
                         FILE *types);

struct uprobe_fields uprobe_fetch_find(struct tep_event *event, size_t position);

// Whether the hit should come with the thread's stack memory, in which the value may lie.
static inline bool uprobe_fetch_needs_memory(const struct uprobe_fetch *fetch) {
    return fetch->operand.index;
}

struct uprobe_value uprobe_fetch_read(const struct uprobe_fetch *fetch, struct uprobe_fields fields,
                                      const struct perf_sample *sample);
