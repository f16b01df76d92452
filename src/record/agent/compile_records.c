#include "record/agent/compile_records.h"

#include "record/agent/scope_records.h"

uint32_t compile_pinned_stack(struct thread *thread) {
    const struct activity *outermost = activity_outermost_compilation(thread);
    return stacks_with_marker(thread->process->recording, outermost ? outermost->stack : 0,
                              MARK_COMPILER);
}

void compile_play_begin(const struct played_record *record) {
    struct activity activity = scope_open_unit(record);
    activity.is_compilation = true;
    activity.label = scope_name(record->ring, record->words[0])->text;
    activity.stack = agent_records_stack(record);
    recording_use_source(record->process->recording, SOURCE_COMPILE);
    recording_use_wall_kind(record->process->recording);
    activity_begin(record->thread, activity, record->time);
}

void compile_play_phase_begin(const struct played_record *record) {
    recording_use_wall_kind(record->process->recording);
    struct activity phase = {.type = ACTIVITY_SCOPE, .is_phase = true};
    phase.location = scope_location(record->ring, record->words[0]);
    activity_begin(record->thread, phase, record->time);
}

void compile_play_phase_end(const struct played_record *record) {
    activity_end(record->thread, ACTIVITY_SCOPE, record->time);
}

void compile_play_gc_kind(const struct played_record *record) {
    struct activity *activity = activity_find(record->thread, ACTIVITY_COLLECTION);
    if (activity)
        activity->label = scope_name(record->ring, record->words[0])->text;
}

void compile_play_source(const struct played_record *record) {
    struct recording *recording = record->process->recording;
    uint64_t source = record->words[0] & recording->settings.flags;
    if (source == SOURCE_GC || source == SOURCE_COMPILE || source == SOURCE_DISPATCH ||
        source == SOURCE_OBJECTS || source == SOURCE_CALLS)
        recording_use_source(recording, (enum record_source)source);
}
