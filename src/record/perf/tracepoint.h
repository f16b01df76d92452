// A tracepoint of the kernel and its fields, whose layout differs from one kernel to the next.
#pragma once

#include "record/perf/perf.h"

#include <event-parse.h>

// A filter that leaves out hits in an interrupt, which are no work of the thread that it stopped.
// The bits are those of hard, soft and non-maskable interrupts.
#define TRACEPOINT_OUTSIDE_INTERRUPTS "!(common_flags & 0x58)"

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

// Copies the start of an array field, and leaves what the field is too short for.
void tracepoint_copy(struct tep_format_field *field, const struct perf_sample *sample, void *value,
                     size_t size);

// The bytes of a field of fixed or dynamic size; NULL if it is missing.
const char *tracepoint_bytes(struct tep_format_field *field, const struct perf_sample *sample,
                             size_t *size);

// Whether this user can listen to the tracepoint, and it has the field unless that is NULL.
bool tracepoint_has(const char *group, const char *name, const char *field, struct error *error);
