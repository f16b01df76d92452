#include "record/agent/scope_records.h"

#include "record/instructions/instruction_counts.h"

struct ring_name *scope_name(struct link_ring *ring, uint64_t number) {
    ARRAY_EXTEND(ring->names, WIRE_NO_NAME + 1);
    struct ring_name *name = &ring->names.items[number < WIRE_NO_NAME ? number : WIRE_NO_NAME];
    if (!name->text)
        name->text = trace_writer_string(ring->slot->link->recording->writer, MARKER_UNKNOWN);
    return name;
}

uint32_t scope_location(struct link_ring *ring, uint64_t number) {
    struct ring_name *name = scope_name(ring, number);
    if (!name->location)
        name->location = recording_location(
            ring->slot->link->recording,
            (struct trace_frame){0, name->text, name->file, name->line, FRAME_SCOPE});
    return name->location;
}

void scope_play_name(const struct played_record *record) {
    struct trace_writer *writer = record->process->recording->writer;
    size_t size = record->rest_count * sizeof *record->rest;
    char *text = memcpy(allocate_zeroed(1, size + 2), record->rest, size);
    struct ring_name name = {.text = trace_writer_string(writer, text),
                             .line = (uint32_t)record->words[0]};
    name.file = trace_writer_string(writer, text + strlen(text) + 1);
    *scope_name(record->ring, record->small) = name;
    free(text);
}

bool scope_play_quick(struct link_ring *ring, struct wire_quick_record record) {
    struct thread *thread = ring->slot->thread;
    if (!thread)
        return false;
    struct recording *recording = thread->process->recording;
    uint64_t time = record_clock_time(&recording->clock, record.stamp);
    process_seen_at(thread->process, time);
    if ((uint16_t)record.type_and_address == RECORD_QUICK_END) {
        activity_end(thread, ACTIVITY_SCOPE, time);
        return true;
    }
    uint32_t location = scope_location(ring, record.type_and_address >> 16);
    activity_begin(thread, (struct activity){.type = ACTIVITY_SCOPE, .location = location}, time);
    return true;
}

void scope_play_task(const struct played_record *record) {
    if (record->small == WIRE_TASK_SUSPEND)
        activity_suspend(record->thread, record->words[0], record->time);
    else if (record->small == WIRE_TASK_RESUME)
        activity_resume(record->thread, record->words[0], record->time);
    else
        activity_switch_task(record->thread, record->words[0], record->time);
}

void scope_play_pause(const struct played_record *record) {
    struct process *process = record->process;
    instruction_counts_write(process);
    if (record->words[0]) {
        process->pauses++;
        process->has_unseen_blocks = true;
        recording_note(process->recording, 0,
                       "the program paused the recording, so its figures leave out those times");
    } else if (process->pauses) {
        process->pauses--;
    } else {
        process->gaps.misuse[MISUSE_END_WITHOUT_BEGIN]++;
    }
}

void scope_play_thread_exit(const struct played_record *record) {
    record->process->gaps.misuse[MISUSE_THREAD_EXIT] +=
        activity_abandon(record->thread, record->time);
}

struct activity scope_open_unit(const struct played_record *record) {
    struct activity activity = {.type = ACTIVITY_UNIT};
    if (process_records_costs(record->process, record->time))
        activity.unit =
            open_units_begin(record->process, scope_name(record->ring, record->words[0])->text,
                             activity_unit(record->thread), record->time);
    return activity;
}

void scope_play_unit_begin(const struct played_record *record) {
    activity_begin(record->thread, scope_open_unit(record), record->time);
}

// A tag outside any compilation is the process's, but one of an unrecorded compilation is nobody's.
void scope_play_unit_tag(const struct played_record *record) {
    const struct activity *activity = activity_find(record->thread, ACTIVITY_UNIT);
    struct trace_tag tag = {.unit = activity_unit(record->thread),
                            .key = scope_name(record->ring, record->words[0])->text};
    tag.value = scope_name(record->ring, record->words[1])->text;
    if (!activity || activity->unit)
        trace_writer_row(record->process->recording->writer, TABLE_TAGS, &tag);
}

void scope_play_unit_end(const struct played_record *record) {
    activity_end(record->thread, ACTIVITY_UNIT, record->time);
}

void scope_play_unit_handle(const struct played_record *record) {
    open_units_add_handle(record->process, activity_unit(record->thread), record->words[0]);
}

void scope_play_unit_enter(const struct played_record *record) {
    struct process *process = record->process;
    uint32_t unit = (uint32_t)map_get(&process->units.by_handle, record->words[0]);
    process->gaps.misuse[MISUSE_ENDED_UNIT] +=
        !unit && !process_inherited(process, record->words[0]);
    activity_begin(record->thread, (struct activity){.type = ACTIVITY_VISIT, .unit = unit},
                   record->time);
}

void scope_play_unit_leave(const struct played_record *record) {
    activity_end(record->thread, ACTIVITY_VISIT, record->time);
}
