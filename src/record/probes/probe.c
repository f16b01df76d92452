#include "record/probes/probe.h"

#include "base/quantity.h"

#include <xxhash.h>

enum {
    MOST_OPEN_SPANS = 1 << 14, // of one thread
    // The recorder and every reader keep each distinct label in memory.
    MOST_LABELS = 1 << 20,
    MOST_LABEL_BYTES = 256 << 20,
};

struct open_span {
    struct trace_event event;
    struct probe_frame frame;
    bool is_recorded, is_truncated;
};

typedef ARRAY(struct open_span) span_array;

void probe_start(struct probe *probe, struct recording *recording) {
    bool has_spans = probe->spec.names[PROBE_END];
    char *name = allocate_format(KIND_PROBE_PREFIX "%s", probe->spec.kind);
    probe->recording = recording;
    probe->kind = recording_kind(
        recording, name, quantity_unit_name(has_spans ? QUANTITY_NANOSECONDS : QUANTITY_COUNT),
        has_spans ? SHAPE_SPAN : SHAPE_EVENT);
    free(name);
    for (size_t side = 0; side < PROBE_SIDES; side++)
        probe->near[side].wanted = probe->spec.names[side];
}

static trace_string store_label(struct probe *probe) {
    const char *text = probe_label_end(&probe->label);
    if (!*text)
        return 0;
    uint64_t hash = XXH3_64bits(text, probe->label.text.count);
    trace_string label = (trace_string)map_get(&probe->labels, hash);
    if (!label && (probe->labels.count == MOST_LABELS || probe->label_bytes > MOST_LABEL_BYTES)) {
        probe->gaps.unlabelled++;
        return trace_writer_string(probe->recording->writer, "[other]");
    }
    if (!label) {
        label = trace_writer_string(probe->recording->writer, text);
        map_put(&probe->labels, hash, label);
        probe->label_bytes += probe->label.text.count;
    }
    probe->gaps.unknown += probe->label.has_unknown;
    probe->gaps.late += probe->label.has_late;
    return label;
}

static void write_event(struct probe *probe, const struct open_span *span) {
    if (!span->is_recorded)
        return;
    trace_writer_event(probe->recording->writer, probe->kind, &span->event);
    probe->gaps.truncated += span->is_truncated;
}

static void remove_spans(span_array *spans, size_t first, size_t count) {
    spans->count -= count;
    memmove(spans->items + first, spans->items + first + count,
            (spans->count - first) * sizeof *spans->items);
}

static void open_span(struct probe *probe, const struct thread *thread, struct open_span span) {
    span_array *spans = map_get_pointer(&probe->open_spans, (uint64_t)thread);
    if (!spans) {
        spans = allocate_zeroed(1, sizeof *spans);
        map_put(&probe->open_spans, (uint64_t)thread, (uint64_t)spans);
    }
    // A call at the place of an open one shows that the earlier was left without a return.
    uint64_t place = span.frame.stack_pointer;
    if (place && spans->count && spans->items[spans->count - 1].frame.stack_pointer == place) {
        spans->count--;
        probe->gaps.unfinished++;
    }
    if (spans->count == MOST_OPEN_SPANS) {
        remove_spans(spans, 0, MOST_OPEN_SPANS / 2);
        probe->gaps.unfinished += MOST_OPEN_SPANS / 2;
    }
    ARRAY_PUSH(*spans, span);
}

void probe_begin(struct probe *probe, const struct hit *hit, struct probe_frame frame) {
    struct thread *thread = perf_sample_payer(hit->sample);
    uint64_t time = hit->sample->time;
    struct open_span span = {.frame = frame,
                             .is_recorded = process_records_costs(thread->process, time),
                             .is_truncated = hit->is_truncated};
    process_seen_at(thread->process, time);
    if (span.is_recorded)
        span.event = (struct trace_event){.time = time,
                                          .context = thread_context(thread),
                                          .stack = hit->stack,
                                          .weight = 1,
                                          .count = 1,
                                          .label = store_label(probe)};
    probe->gaps.cut += span.is_recorded && hit->is_truncated && !hit->is_dropped;
    if (probe->spec.names[PROBE_END])
        open_span(probe, hit->sample->thread, span);
    else
        write_event(probe, &span);
}

// One more than the position of the span that ends, or zero. Stacks grow down, so the search for a
// call stops at the first of its callers.
static size_t find_span(const span_array *spans, struct probe_frame frame) {
    size_t number = spans ? spans->count : 0;
    while (number && spans->items[number - 1].frame.stack_pointer < frame.stack_pointer)
        number--;
    return number && memcmp(&spans->items[number - 1].frame, &frame, sizeof frame) == 0 ? number
                                                                                        : 0;
}

void probe_end(struct probe *probe, const struct hit *hit, struct probe_frame frame) {
    const struct perf_sample *sample = hit->sample;
    span_array *spans = map_get_pointer(&probe->open_spans, (uint64_t)sample->thread);
    size_t number = find_span(spans, frame);
    process_seen_at(sample->thread->process, sample->time);
    if (!number) {
        // A return may be that of another caller of a function that this one jumps to.
        probe->gaps.unbegun += !probe->spec.ends_at_return;
        return;
    }
    struct open_span *span = &spans->items[number - 1];
    span->event.weight = span->event.duration =
        sample->time > span->event.time ? sample->time - span->event.time : 0;
    write_event(probe, span);
    probe->gaps.unfinished += spans->count - number;
    spans->count = number - 1;
}

static void abandon(struct probe *probe, span_array *spans) {
    if (!spans)
        return;
    probe->gaps.unfinished += spans->count;
    free(spans->items);
    free(spans);
}

void probe_abandon_spans(struct probe *probe, const struct thread *thread) {
    if (thread) {
        abandon(probe, (span_array *)map_remove(&probe->open_spans, (uint64_t)thread));
        return;
    }
    MAP_EACH (entry, probe->open_spans)
        abandon(probe, (span_array *)entry->value);
    map_clear(&probe->open_spans);
}

void probe_flush(struct probe *probe) {
    recording_gap(probe->recording, GAP_TRUNCATED, SOURCE_PROBES, 0, &probe->gaps.truncated);
}

static void note(const struct probe *probe, uint64_t count, const char *what) {
    if (count)
        recording_note(probe->recording, SOURCE_PROBES, KIND_PROBE_PREFIX "%s: %s %s %s",
                       probe->spec.kind, quantity_format(count, QUANTITY_COUNT).text,
                       count == 1 ? "hit" : "hits", what);
}

void probe_finish(struct probe *probe) {
    probe_abandon_spans(probe, NULL);
    if (probe->recording)
        probe_flush(probe);
    note(probe, probe->gaps.cut, "with a stack that starts at [truncated]; :stack=60K copies more");
    note(probe, probe->gaps.unfinished,
         probe->spec.ends_at_return
             ? "left out, with no return seen: as after an exception, longjmp, exit or a final "
               "jump through a pointer"
             : "left out, with no end seen in the same thread");
    note(probe, probe->gaps.unbegun,
         "of its end left out, with no beginning seen in the same thread");
    note(probe, probe->gaps.unknown,
         "with an argument that could not be read (?) or was cut (…), such as a bad pointer or a "
         "string of about 4 KiB or more");
    note(probe, probe->gaps.late,
         "with an argument that the kernel cannot fetch, and that wick read a moment later (~)");
    note(probe, probe->gaps.unlabelled, "labelled [other], since there were too many labels");
    name_list_finish(&probe->others);
    map_clear(&probe->labels);
    free(probe->label.text.items);
    probe_spec_clear(&probe->spec);
}
