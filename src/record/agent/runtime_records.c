#include "record/agent/runtime_records.h"

#include "record/agent/scope_records.h"

static trace_string text_of(const struct played_record *record, size_t field) {
    return scope_name(record->ring, record->words[field])->text;
}

static void write_event(const struct played_record *record, enum record_source source,
                        const char *kind, const char *unit, enum trace_shape shape,
                        struct trace_event event) {
    struct recording *recording = record->process->recording;
    if (!process_records_costs(record->process, record->time))
        return;
    recording_use_source(recording, source);
    event.time = record->time - event.duration;
    event.context = thread_context(record->thread);
    trace_writer_event(recording->writer, recording_kind(recording, kind, unit, shape), &event);
}

void runtime_play_counter(const struct played_record *record) {
    write_event(record, SOURCE_SCOPES, KIND_COUNTER, "count", SHAPE_LEVEL,
                (struct trace_event){.weight = record->words[1], .label = text_of(record, 0)});
}

void runtime_play_code(const struct played_record *record) {
    struct code_range range = {.start = record->words[0],
                               .end = record->words[0] + record->words[1]};
    if (record->words[2] != WIRE_NO_NAME) {
        const struct ring_name *name = scope_name(record->ring, record->words[2]);
        range.frame = (struct trace_frame){0, name->text, name->file, name->line, FRAME_JIT};
        range.location = recording_location(record->process->recording, range.frame);
    }
    address_space_set(&record->process->code, range);
}

void runtime_play_gc_begin(const struct played_record *record) {
    struct recording *recording = record->process->recording;
    struct trace_frame frame = {.function = trace_writer_string(recording->writer, "GC"),
                                .type = FRAME_SCOPE};
    struct activity activity = {.type = ACTIVITY_COLLECTION, .label = text_of(record, 0)};
    activity.location = recording_location(recording, frame);
    activity.stack = agent_records_stack(record);
    recording_use_source(recording, SOURCE_GC);
    activity_begin(record->thread, activity, record->time);
}

void runtime_play_gc_end(const struct played_record *record) {
    struct activity *activity = activity_find(record->thread, ACTIVITY_COLLECTION);
    if (activity)
        activity->freed = record->words[0];
    activity_end(record->thread, ACTIVITY_COLLECTION, record->time);
}

void runtime_play_safepoint(const struct played_record *record) {
    uint64_t waited = record->words[0];
    struct trace_event event = {.duration = waited < record->time ? waited : record->time,
                                .stack = agent_records_stack(record),
                                .weight = waited,
                                .count = 1};
    write_event(record, SOURCE_GC, KIND_SAFEPOINT, "nanoseconds", SHAPE_SPAN, event);
}

void runtime_count(struct thread *thread, enum record_source source, const char *kind,
                   struct trace_event event) {
    struct recording *recording = thread->process->recording;
    if (!process_records_costs(thread->process, event.time))
        return;
    recording_use_source(recording, source);
    event.context = thread_context(thread);
    event.weight = event.count;
    event_sums_add(&recording->sums, recording->writer,
                   recording_kind(recording, kind, "count", SHAPE_EVENT), &event);
}

static struct trace_event counted_event(const struct played_record *record) {
    return (struct trace_event){.time = record->time,
                                .stack = agent_records_stack(record),
                                .count = record->words[1],
                                .label = text_of(record, 0)};
}

void runtime_play_dispatch(const struct played_record *record) {
    struct trace_event event = counted_event(record);
    event.detail = text_of(record, 2);
    runtime_count(record->thread, SOURCE_DISPATCH, KIND_DISPATCH, event);
}

void runtime_play_calls(const struct played_record *record) {
    runtime_count(record->thread, SOURCE_CALLS, KIND_CALLS, counted_event(record));
}

void runtime_play_convert(const struct played_record *record) {
    struct trace_event event = counted_event(record);
    event.detail =
        trace_writer_string(record->process->recording->writer, record->words[2] ? "implicit" : "");
    event.amount = record->words[3];
    runtime_count(record->thread, SOURCE_DISPATCH, KIND_CONVERT, event);
}

ledger_index runtime_object_class(struct thread *thread, struct trace_class key) {
    struct recording *recording = thread->process->recording;
    if (!recording->objects_category) {
        recording_use_source(recording, SOURCE_OBJECTS);
        recording->objects_category = recording_category(
            recording, trace_writer_string(recording->writer, "objects"), ACCOUNT_PROCESS);
    }
    key.context = thread_context(thread);
    key.category = recording->objects_category;
    return ledger_find(&thread->process->ledger, &key, ACCOUNT_PROCESS);
}

static bool end_object(const struct played_record *record) {
    struct process *process = record->process;
    ledger_index class = (ledger_index)map_remove(&process->objects, record->words[0]);
    change_writer_tick(process->ledger.changes, record->time);
    if (class)
        ledger_lose(&process->ledger, class);
    return class;
}

void runtime_play_object_allocate(const struct played_record *record) {
    struct process *process = record->process;
    struct trace_class key = {
        .label = text_of(record, 3), .requested = record->words[1], .allocated = record->words[2]};
    key.stack = agent_records_stack(record);
    process->gaps.misuse[MISUSE_BLOCK_IN_USE] += end_object(record);
    ledger_index class = runtime_object_class(record->thread, key);
    map_put(&process->objects, record->words[0], class);
    ledger_gain(&process->ledger, class);
}

void runtime_play_object_free(const struct played_record *record) {
    if (!end_object(record))
        record->process->gaps.misuse[MISUSE_UNKNOWN_BLOCK] += !record->process->has_unseen_blocks;
}
