#include "query/timeline/event_lanes.h"

#include "base/map.h"
#include "base/order.h"
#include "query/kinds.h"
#include "query/waits.h"

static bool has_lanes(const char *kind) {
    return strcmp(kind, KIND_OFF_CPU) == 0 || kind_is_io(kind) || kind_is_probe(kind);
}

struct lane_finder {
    const struct trace *trace;
    bool *has_spans, *has_idle; // by thread
};

static void note_thread(const struct trace_event *event, void *state) {
    const struct lane_finder *finder = state;
    finder->has_spans[finder->trace->contexts.items[event->context].thread] = true;
}

static void note_waiter(const struct trace_event *wait, enum wait_concern concern, void *state) {
    const struct lane_finder *finder = state;
    note_thread(wait, state);
    finder->has_idle[finder->trace->contexts.items[wait->context].thread] |= concern == WAIT_IDLE;
}

// Waits come first, so that they lie next to the CPU time that they complement.
static int compare_lanes(const void *left_lane, const void *right_lane) {
    const struct event_lane *left = left_lane, *right = right_lane;
    if (left->thread != right->thread)
        return ORDER_OF(left->thread, right->thread);
    int order = !strcmp(right->kind, KIND_OFF_CPU) - !strcmp(left->kind, KIND_OFF_CPU);
    return order ? order : strcmp(left->kind, right->kind);
}

bool event_lanes_make(struct event_lanes *lanes, const struct selection *selection,
                      struct error *error) {
    const struct trace *trace = selection->trace;
    *lanes = (struct event_lanes){0};
    struct lane_finder finder = {trace, allocate_zeroed(trace->threads.count, sizeof(bool)),
                                 allocate_zeroed(trace->threads.count, sizeof(bool))};
    struct selection always = selection_at_any_time(selection);
    bool made = true;
    for (uint32_t row = 1; made && row < trace->kinds.count; row++) {
        const char *kind = trace_text(trace, trace->kinds.items[row].name);
        if (!has_lanes(kind) || trace_find_kind(trace, kind) != row)
            continue;
        memset(finder.has_spans, false, trace->threads.count);
        bool is_of_waits = strcmp(kind, KIND_OFF_CPU) == 0;
        made = is_of_waits ? waits_visit(&always, note_waiter, &finder, error)
                           : events_visit(&always, row, note_thread, &finder, error);
        for (uint32_t thread = 1; thread < trace->threads.count; thread++)
            if (finder.has_spans[thread])
                ARRAY_PUSH(lanes->rows, {.kind = kind,
                                         .thread = thread,
                                         .has_idle = is_of_waits && finder.has_idle[thread]});
    }
    ARRAY_SORT(lanes->rows, compare_lanes);
    free(finder.has_spans);
    free(finder.has_idle);
    return made;
}

// Fills the lanes of one kind.
struct lane_filler {
    const struct trace *trace;
    const struct columns *columns;
    struct map lanes; // by thread
    struct map cells; // by thread and column: the position of its narrow spans, from 1
    bool is_io;
};

static void merge(struct lane_span *run, const struct lane_span *next) {
    struct lane_span merged = next->longest > run->longest ? *next : *run;
    merged.start = run->start < next->start ? run->start : next->start;
    merged.end = run->end > next->end ? run->end : next->end;
    merged.time = quantity_add(run->time, next->time);
    merged.count = quantity_add(run->count, next->count);
    merged.bytes = quantity_add(run->bytes, next->bytes);
    *run = merged;
}

static void add_span(struct lane_filler *filler, const struct trace_event *event, bool is_idle) {
    uint32_t thread = filler->trace->contexts.items[event->context].thread;
    struct event_lane *lane = map_get_pointer(&filler->lanes, thread);
    if (!lane)
        return;
    uint64_t time = filler->is_io || !event->duration ? event->duration : event->weight;
    struct lane_span span = {.start = event->time,
                             .end = quantity_add(event->time, event->duration),
                             .time = time,
                             .count = event->count,
                             .bytes = filler->is_io ? event->weight : 0,
                             .longest = time,
                             .label = event->label,
                             .detail = event->detail,
                             .is_idle = is_idle};
    if (event->duration < filler->columns->step) {
        uint64_t cell = map_pair(thread, (uint32_t)columns_find(filler->columns, event->time));
        uint64_t position = map_get(&filler->cells, cell);
        if (position) {
            merge(&lane->spans.items[position - 1], &span);
            return;
        }
        map_put(&filler->cells, cell, lane->spans.count + 1);
    }
    ARRAY_PUSH(lane->spans, span);
}

static void add_event(const struct trace_event *event, void *filler) {
    add_span(filler, event, false);
}

static void add_wait(const struct trace_event *wait, enum wait_concern concern, void *filler) {
    add_span(filler, wait, concern == WAIT_IDLE);
}

bool event_lanes_fill(struct event_lanes *lanes, const struct selection *selection,
                      const struct columns *columns, const bool *is_shown, struct error *error) {
    const struct trace *trace = selection->trace;
    bool filled = true;
    for (uint32_t row = 1; filled && row < trace->kinds.count; row++) {
        const char *kind = trace_text(trace, trace->kinds.items[row].name);
        struct lane_filler filler = {trace, columns, .is_io = kind_is_io(kind)};
        ARRAY_EACH (lane, lanes->rows)
            if (is_shown[lane->thread] && lane->kind == kind && !lane->spans.count)
                map_put(&filler.lanes, lane->thread, (uintptr_t)lane);
        if (filler.lanes.count)
            filled = strcmp(kind, KIND_OFF_CPU) == 0
                         ? waits_visit(selection, add_wait, &filler, error)
                         : events_visit(selection, row, add_event, &filler, error);
        map_clear(&filler.lanes);
        map_clear(&filler.cells);
    }
    return filled;
}

void event_lanes_clear(struct event_lanes *lanes) {
    ARRAY_EACH (lane, lanes->rows)
        free(lane->spans.items);
    free(lanes->rows.items);
    *lanes = (struct event_lanes){0};
}
