#include "query/timeline/tracks.h"

#include "base/map.h"
#include "query/summaries.h"
#include "serve/tracks_columns.h"

// The names of spans, numbered from 0 in the order in which they come.
struct span_names {
    struct map numbers; // from 1, by string
    ARRAY(trace_string) strings;
};

static uint64_t number_of(struct span_names *names, trace_string name) {
    uint64_t number = map_get(&names->numbers, name);
    if (!number) {
        ARRAY_PUSH(names->strings, name);
        map_put(&names->numbers, name, number = names->strings.count);
    }
    return number - 1;
}

static void write_spans(struct json *json, const struct thread_track *track,
                        struct span_names *names) {
    static const char *const keys[] = {"depth", "start", "end", "name", "unit", "count"};
    static const char *const types[] = {
        [SPAN_SCOPE] = "scope", [SPAN_UNIT] = "unit", [SPAN_COLLECTION] = "gc"};
    size_t count = track->spans.count;
    uint64_t *columns = allocate_zeroed(COUNT_OF(keys) * count, sizeof *columns);
    json_open_object(json, "spans");
    json_open_array(json, "type");
    for (size_t row = 0; row < count; row++) {
        const struct track_span *span = &track->spans.items[row];
        const uint64_t fields[COUNT_OF(keys)] = {span->depth, span->start,
                                                 span->end,   number_of(names, span->name),
                                                 span->unit,  span->count};
        for (size_t key = 0; key < COUNT_OF(keys); key++)
            columns[key * count + row] = fields[key];
        json_text(json, NULL, types[span->type]);
    }
    json_close_array(json);
    for (size_t key = 0; key < COUNT_OF(keys); key++)
        column_values_json(json, keys[key], columns + key * count, 0, count);
    json_close_object(json);
    free(columns);
}

// Writes an array with `value` for each span, which it knows as `span`.
#define LANE_COLUMN(write, key, value) \
    do {                               \
        json_open_array(json, key);    \
        ARRAY_EACH (span, lane->spans) \
            write(json, NULL, value);  \
        json_close_array(json);        \
    } while (0)

static void write_lane(struct json *json, const struct event_lane *lane, struct span_names *names) {
    json_open_object(json, NULL);
    json_text(json, "kind", lane->kind);
    LANE_COLUMN(json_number, "start", span->start);
    LANE_COLUMN(json_number, "end", span->end);
    LANE_COLUMN(json_number, "time", span->time);
    LANE_COLUMN(json_number, "count", span->count);
    LANE_COLUMN(json_number, "bytes", span->bytes);
    LANE_COLUMN(json_number, "label", number_of(names, span->label));
    LANE_COLUMN(json_number, "detail", number_of(names, span->detail));
    LANE_COLUMN(json_flag, "idle", span->is_idle);
    json_close_object(json);
}

static void write_threads(struct json *json, const struct trace *trace,
                          const struct tracks *tracks) {
    struct span_names names = {0};
    json_open_array(json, "threads");
    ARRAY_EACH (track, tracks->threads) {
        const struct trace_process *process = &trace->processes.items[track->thread->process];
        json_open_object(json, NULL);
        json_number(json, "tid", track->thread->tid);
        json_number(json, "pid", process->pid);
        json_text(json, "name", trace_text(trace, track->thread->name));
        json_text(json, "process", trace_text(trace, process->name));
        column_values_json(json, "cpu", track->cpu, 0, track->cpu ? tracks->columns.count : 0);
        json_number(json, "depth_count", track->depth_count);
        write_spans(json, track, &names);
        json_open_array(json, "lanes");
        ARRAY_EACH (lane, tracks->lanes.rows)
            if (lane->thread == track->thread->id)
                write_lane(json, lane, &names);
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
    json_flag(json, "counts_samples", tracks->counts_samples);
    json_number(json, "thread_count", tracks->thread_count);
    json_open_array(json, "texts");
    ARRAY_EACH (name, names.strings)
        json_text(json, NULL, trace_text(trace, *name));
    json_close_array(json);
    map_clear(&names.numbers);
    free(names.strings.items);
}

static void write_counters(struct json *json, const struct tracks *tracks) {
    json_open_array(json, "counters");
    ARRAY_EACH (line, tracks->counters.lines) {
        json_open_object(json, NULL);
        json_text(json, "name", line->name);
        column_values_json(json, "low", line->low, line->first, tracks->columns.count);
        column_values_json(json, "high", line->high, line->first, tracks->columns.count);
        json_close_object(json);
    }
    json_close_array(json);
}

bool tracks_answer(UNUSED struct session *session, const struct request *request,
                   const struct selection *selection, struct json *json, struct error *error) {
    summaries_keep(selection->trace);
    struct tracks tracks;
    bool made = tracks_make(&tracks, selection, request->columns, request->limit, error);
    if (made) {
        json_open_object(json, NULL);
        columns_json(json, &tracks.columns);
        write_threads(json, selection->trace, &tracks);
        write_counters(json, &tracks);
        json_close_object(json);
    }
    tracks_clear(&tracks);
    return made;
}
