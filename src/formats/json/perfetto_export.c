// A timeline in Chrome's trace-event JSON, which Perfetto opens and wick reads back.
//
// Scopes and units nest, and go on their thread's track. Waits, I/O calls, collections and the like
// need not nest with them, so each kind gets asynchronous tracks of its own for each thread.
#include "base/order.h"
#include "formats/exporter.h"
#include "formats/json.h"
#include "formats/json/chrome_event.h"
#include "query/kinds.h"
#include "query/memory/memory_levels.h"

#include <inttypes.h>

enum {
    BEYOND_ANY_PID = 1 << 22
};

typedef ARRAY(struct trace_event) span_array;

struct timeline {
    struct export_job *job;
    const struct trace *trace;
    struct json *json;
    uint32_t *pids;                        // by process
    bool *named_processes, *named_threads; // by row
    struct map tags;                       // the latest of each unit
    uint32_t *next_tags;                   // by tag: the one before it in its unit
    span_array spans;                      // of one kind
    uint64_t track_count;
};

// Perfetto knows one program for each pid, so those that exec replaced get numbers of their own.
static uint32_t *number_processes(const struct trace *trace) {
    uint32_t *pids = allocate_zeroed(trace->processes.count, sizeof *pids);
    struct map taken = {0};
    for (uint32_t row = (uint32_t)trace->processes.count - 1; row; row--) {
        uint32_t pid = trace->processes.items[row].pid;
        pids[row] = map_get(&taken, pid) ? BEYOND_ANY_PID + row : pid;
        map_put(&taken, pid, 1);
    }
    map_clear(&taken);
    return pids;
}

static void write_microseconds(struct json *json, const char *key, uint64_t nanoseconds) {
    json_quantity(json, key, nanoseconds, quantity_count_unit(3));
}

// `thread` may be zero.
static void open_record(const struct timeline *timeline, const char *phase, const char *name,
                        uint32_t process, uint32_t thread) {
    const struct trace *trace = timeline->trace;
    uint32_t tid = trace->threads.items[thread].tid;
    bool is_first = !thread || tid == trace->processes.items[process].pid;
    json_open_object(timeline->json, NULL);
    json_text(timeline->json, "ph", phase);
    json_text(timeline->json, "name", name);
    json_number(timeline->json, "pid", timeline->pids[process]);
    json_number(timeline->json, "tid", is_first ? timeline->pids[process] : tid);
}

static void write_name(const struct timeline *timeline, const char *what, trace_string name,
                       uint32_t process, uint32_t thread) {
    if (!name)
        return;
    open_record(timeline, "M", what, process, thread);
    json_open_object(timeline->json, "args");
    json_text(timeline->json, "name", trace_text(timeline->trace, name));
    json_close_object(timeline->json);
    json_close_object(timeline->json);
}

static void open_event(struct timeline *timeline, const char *phase, const char *name,
                       uint32_t process, uint32_t thread, uint64_t time) {
    const struct trace *trace = timeline->trace;
    if (!timeline->named_processes[process])
        write_name(timeline, "process_name", trace->processes.items[process].name, process, 0);
    if (!timeline->named_threads[thread])
        write_name(timeline, "thread_name", trace->threads.items[thread].name, process, thread);
    timeline->named_processes[process] = timeline->named_threads[thread] = true;
    open_record(timeline, phase, name, process, thread);
    write_microseconds(timeline->json, "ts", time);
}

static uint32_t thread_of(const struct trace *trace, const struct trace_event *span) {
    return trace->contexts.items[span->context].thread;
}

static void open_span(struct timeline *timeline, const char *phase, const char *name,
                      const struct trace_event *span, uint64_t time) {
    open_event(timeline, phase, name, context_process(timeline->trace, span->context),
               thread_of(timeline->trace, span), time);
}

static void gather_span(const struct trace_event *event, void *state) {
    struct timeline *timeline = state;
    const struct selection *selection = timeline->job->selection;
    struct trace_event span = *event;
    uint64_t end = quantity_add(span.time, span.duration);
    span.time = span.time > selection->from ? span.time : selection->from;
    span.duration = (end < selection->to ? end : selection->to) - span.time;
    ARRAY_PUSH(timeline->spans, span);
}

// By thread and start, outer before inner: a context's parent has a smaller number.
static int compare_spans(const void *left_span, const void *right_span, void *trace) {
    const struct trace_event *left = left_span, *right = right_span;
    if (thread_of(trace, left) != thread_of(trace, right))
        return ORDER_OF(thread_of(trace, left), thread_of(trace, right));
    if (left->time != right->time)
        return ORDER_OF(left->time, right->time);
    if (left->duration != right->duration)
        return ORDER_OF(right->duration, left->duration);
    return ORDER_OF(left->context, right->context);
}

static void write_unit(const struct timeline *timeline, uint32_t unit) {
    const struct trace *trace = timeline->trace;
    struct map written = {0};
    json_text(timeline->json, "cat", CATEGORY_UNIT);
    json_open_object(timeline->json, "args");
    json_number(timeline->json, "unit", unit);
    json_open_object(timeline->json, "tags");
    for (uint64_t row = map_get(&timeline->tags, unit); row; row = timeline->next_tags[row]) {
        const struct trace_tag *tag = &trace->tags.items[row];
        if (!map_get(&written, tag->key))
            json_text(timeline->json, trace_text(trace, tag->key), trace_text(trace, tag->value));
        map_put(&written, tag->key, 1);
    }
    json_close_object(timeline->json);
    json_close_object(timeline->json);
    map_clear(&written);
}

static void write_scope_or_unit(struct timeline *timeline, const struct trace_event *span) {
    const struct trace *trace = timeline->trace;
    const struct trace_context *context = &trace->contexts.items[span->context];
    uint32_t location = trace->stacks.items[context->scope].location;
    const struct trace_frame *frame = &trace->frames.items[trace->frames_of[location].first];
    bool is_scope = context_is_scope(trace, span->context) && frame->type != FRAME_PROCESS;
    trace_string name = is_scope ? frame->function : trace->units.items[context->unit].name;
    open_span(timeline, "X", trace_text(trace, name), span, span->time);
    write_microseconds(timeline->json, "dur", span->duration);
    if (is_scope)
        json_text(timeline->json, "cat", "wick.scope");
    else
        write_unit(timeline, context->unit);
    if (is_scope && frame->file) {
        json_open_object(timeline->json, "args");
        json_text(timeline->json, "file", trace_text(trace, frame->file));
        json_number(timeline->json, "line", frame->line);
        json_close_object(timeline->json);
    }
    json_close_object(timeline->json);
}

static void open_edge(struct timeline *timeline, const char *phase, const char *name,
                      const char *kind, uint64_t track, const struct trace_event *span) {
    char id[sizeof "0x" + 2 * sizeof track];
    snprintf(id, sizeof id, "0x%" PRIx64, track);
    open_span(timeline, phase, name, span, span->time + (*phase == 'e' ? span->duration : 0));
    json_text(timeline->json, "cat", kind);
    json_open_object(timeline->json, "id2");
    json_text(timeline->json, "local", id);
    json_close_object(timeline->json);
}

// Perfetto names a track after its first span, so that is an instant with the title.
static void write_title(struct timeline *timeline, const char *kind, uint64_t track,
                        const struct trace_event *first) {
    const struct trace *trace = timeline->trace;
    const struct trace_thread *thread = &trace->threads.items[thread_of(trace, first)];
    char *title = allocate_format("%s: %s %u", kind, trace_text(trace, thread->name), thread->tid);
    struct trace_event moment = {.time = first->time, .context = first->context};
    open_edge(timeline, "n", title, kind, track, &moment);
    json_close_object(timeline->json);
    free(title);
}

static void write_async(struct timeline *timeline, const char *kind, uint64_t track,
                        const struct trace_event *span) {
    const struct trace *trace = timeline->trace;
    const char *name = span->label ? trace_text(trace, span->label) : kind;
    open_edge(timeline, "b", name, kind, track, span);
    json_open_object(timeline->json, "args");
    json_number(timeline->json, "count", span->count);
    json_number(timeline->json, quantity_unit_name(kind_unit(trace, kind)), span->weight);
    if (strcmp(kind, KIND_GC) == 0)
        json_number(timeline->json, "bytes freed", span->amount);
    if (strcmp(kind, KIND_OFF_CPU) == 0 && span->detail)
        json_text(timeline->json, "woken by", trace_text(trace, span->detail));
    json_close_object(timeline->json);
    json_close_object(timeline->json);
    open_edge(timeline, "e", name, kind, track, span);
    json_close_object(timeline->json);
}

// Each span goes on the first of its thread's tracks that is free.
static void write_tracks(struct timeline *timeline, const char *kind) {
    ARRAY(uint64_t) ends = {0};
    uint64_t first_track = 0;
    ARRAY_EACH (span, timeline->spans) {
        if (span == timeline->spans.items ||
            thread_of(timeline->trace, span) != thread_of(timeline->trace, span - 1)) {
            first_track = timeline->track_count + 1;
            ends.count = 0;
        }
        size_t row = 0;
        while (row < ends.count && ends.items[row] > span->time)
            row++;
        if (row == ends.count)
            write_title(timeline, kind, ++timeline->track_count, span);
        ARRAY_EXTEND(ends, row + 1);
        ends.items[row] = span->time + span->duration;
        write_async(timeline, kind, first_track + row, span);
    }
    free(ends.items);
}

static bool write_spans(struct timeline *timeline, uint32_t row, struct error *error) {
    const struct selection *selection = timeline->job->selection;
    const char *kind = trace_text(timeline->trace, timeline->trace->kinds.items[row].name);
    struct idle_time idle = {0};
    timeline->spans.count = 0;
    if (!(strcmp(kind, KIND_OFF_CPU) == 0
              ? waits_visit_shown(selection, gather_span, timeline, &idle, error)
              : events_visit(selection, row, gather_span, timeline, error)))
        return false;
    caveats_add_idle(&timeline->job->caveats, idle);
    if (timeline->spans.count)
        qsort_r(timeline->spans.items, timeline->spans.count, sizeof *timeline->spans.items,
                compare_spans, (void *)timeline->trace);
    if (strcmp(kind, KIND_WALL) == 0) {
        ARRAY_EACH (span, timeline->spans)
            write_scope_or_unit(timeline, span);
    } else {
        write_tracks(timeline, kind);
    }
    timeline->job->count += timeline->spans.count;
    return true;
}

// Perfetto calls the track "NAME SERIES".
static void write_counter(struct timeline *timeline, const char *name, const char *series,
                          uint32_t process, uint64_t time, uint64_t value) {
    open_event(timeline, "C", name, process, 0, time);
    json_open_object(timeline->json, "args");
    json_number(timeline->json, series, value);
    json_close_object(timeline->json);
    json_close_object(timeline->json);
    timeline->job->count++;
}

static void write_level(const struct trace_event *level, void *state) {
    struct timeline *timeline = state;
    write_counter(timeline,
                  level->label ? trace_text(timeline->trace, level->label) : KIND_RESIDENT,
                  level->label ? "value" : "bytes",
                  context_process(timeline->trace, level->context), level->time, level->weight);
}

static void write_memory(const struct memory_level *level, void *state) {
    struct timeline *timeline = state;
    const struct trace_category *category = &timeline->trace->categories.items[level->category];
    write_counter(timeline, trace_text(timeline->trace, category->name),
                  category->account == ACCOUNT_REGIONS ? "region bytes" : "bytes", level->process,
                  level->time, level->bytes);
}

static bool write_events(struct timeline *timeline, struct error *error) {
    const struct export_job *job = timeline->job;
    bool written = true;
    for (uint32_t row = 1; written && row < timeline->trace->kinds.count; row++) {
        if (timeline->trace->kinds.items[row].shape == SHAPE_SPAN)
            written = write_spans(timeline, row, error);
        else if (timeline->trace->kinds.items[row].shape == SHAPE_LEVEL)
            written = events_visit(job->selection, row, write_level, timeline, error);
    }
    return written &&
           memory_levels_visit(job->selection, job->query->measure, write_memory, timeline, error);
}

static bool has_timeline(const struct trace *trace) {
    ARRAY_EACH (kind, trace->kinds)
        if (kind->shape != SHAPE_EVENT)
            return true;
    return trace->classes.count > 1;
}

bool perfetto_export(struct export_job *job, struct error *error) {
    const struct trace *trace = job->selection->trace;
    if (!has_timeline(trace))
        return error_set(error,
                         "%s has no spans or counters to put on a timeline; its stacks go to "
                         "--format speedscope or pprof",
                         trace->name);
    struct timeline timeline = {
        job,
        trace,
        json_begin_compact(job->stream),
        number_processes(trace),
        .named_processes = allocate_zeroed(trace->processes.count, sizeof(bool)),
        .named_threads = allocate_zeroed(trace->threads.count, sizeof(bool)),
        .next_tags = allocate_zeroed(trace->tags.count, sizeof(uint32_t))};
    for (uint32_t row = 1; row < trace->tags.count; row++) {
        timeline.next_tags[row] = (uint32_t)map_get(&timeline.tags, trace->tags.items[row].unit);
        map_put(&timeline.tags, trace->tags.items[row].unit, row);
    }
    job->caveats = caveats_make(job->selection, NULL);
    if (kind_is_recorded(trace, KIND_CPU))
        caveats_add(&job->caveats,
                    "CPU samples are not on the timeline; they go to --format speedscope or pprof");
    json_open_object(timeline.json, NULL);
    json_text(timeline.json, "displayTimeUnit", "ns");
    json_open_array(timeline.json, "traceEvents");
    bool written = write_events(&timeline, error);
    json_close_array(timeline.json);
    json_close_object(timeline.json);
    json_end(timeline.json);
    fputc('\n', job->stream);
    free(timeline.pids);
    free(timeline.named_processes);
    free(timeline.named_threads);
    free(timeline.next_tags);
    free(timeline.spans.items);
    map_clear(&timeline.tags);
    return written;
}
