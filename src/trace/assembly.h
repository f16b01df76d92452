// Makes an open trace in memory, with no file behind it. The caller fills its tables, and answers
// for every reference in them.
#pragma once

#include "trace/reader.h"

// Every table has its row 0.
struct trace *trace_create(const char *name);

// Takes over `events`, which come from the heap.
void trace_add_events(struct trace *trace, uint32_t kind, struct trace_event *events, size_t count);

// Once the tables are full, and before any query.
void trace_finish(struct trace *trace);

// Gives a finished trace its `import.base`, which has no events yet.
struct trace *trace_add_base(struct trace *trace);
