#include "trace/assembly.h"

#include "trace/tables.h"

enum {
    BLOCK_EVENTS = 1 << 13 // a query copies a block at a time
};

struct trace *trace_create(const char *name) {
    struct trace *trace = allocate_zeroed(1, sizeof *trace);
    trace->name = allocate_copy(name);
    tables_create(trace);
    return trace;
}

static struct trace_block block_of(uint32_t kind, struct trace_event *events, size_t count) {
    struct block_header header = {
        .table = TABLE_EVENTS, .kind = kind, .rows = (uint32_t)count, .first_time = UINT64_MAX};
    for (const struct trace_event *event = events; event < events + count; event++) {
        if (event->time < header.first_time)
            header.first_time = event->time;
        if (event->time + event->duration > header.last_time)
            header.last_time = event->time + event->duration;
    }
    return (struct trace_block){.header = header, .events = events};
}

void trace_add_events(struct trace *trace, uint32_t kind, struct trace_event *events,
                      size_t count) {
    ARRAY_PUSH(trace->event_arrays, events);
    for (size_t first = 0; first < count; first += BLOCK_EVENTS) {
        size_t rows = count - first < BLOCK_EVENTS ? count - first : BLOCK_EVENTS;
        ARRAY_PUSH(trace->blocks, block_of(kind, events + first, rows));
    }
}

void trace_finish(struct trace *trace) {
    trace->complete = true;
    tables_finish(trace);
}

struct trace *trace_add_base(struct trace *trace) {
    struct trace *base = allocate_zeroed(1, sizeof *base);
    memcpy(base, trace, sizeof *base);
    base->name = allocate_format("the first column of %s", trace->name);
    memset(&base->blocks, 0, sizeof base->blocks);
    memset(&base->event_arrays, 0, sizeof base->event_arrays);
    return trace->import.base = base;
}
