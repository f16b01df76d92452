// A tracepoint of the kernel and its fields, whose layout differs from one kernel to the next.
#pragma once

#include "record/perf.h"

#include <event-parse.h>

struct tracepoint {
    struct tep_handle *parser;
    struct tep_event *event; // tep_find_any_field gives its fields
};

// Reads its format, and makes `listener` ask for each hit with its fields. Where the kernel has no
// such tracepoint, errno is ENOENT. Clear it either way.
bool tracepoint_load(struct tracepoint *tracepoint, const char *group, const char *name,
                     struct perf_listener *listener, struct error *error);
void tracepoint_clear(struct tracepoint *tracepoint);

// With its sign extended if it has one. Zero if the field is NULL, or is not a number.
uint64_t tracepoint_number(struct tep_format_field *field, const struct perf_sample *sample);

// The bytes of a string or array field, of fixed or dynamic size, up to the first NUL.
const char *tracepoint_text(struct tep_format_field *field, const struct perf_sample *sample,
                            size_t *length);
