#include "record/agent/script_records.h"

#include "record/agent/runtime_records.h"
#include "record/agent/scope_records.h"

#define PLACE_OF_TRUNCATED UINT64_MAX

static void begin_call(struct thread *thread, uint32_t location, uint64_t place, uint64_t time) {
    struct recording *recording = thread->process->recording;
    recording_use_wall_kind(recording);
    struct activity call = {.type = ACTIVITY_CALL, .location = location};
    call.script.place = place;
    call.script.restarts = thread->script_restarts;
    activity_begin(thread, call, time);
}

static const struct activity *innermost_call(const struct thread *thread) {
    const activity_stack *stack = &thread->activities.stack;
    for (size_t depth = stack->count; depth--;)
        if (stack->items[depth].type == ACTIVITY_CALL)
            return &stack->items[depth];
    return NULL;
}

static void end_calls_up_to(struct thread *thread, uint64_t place, uint64_t time) {
    for (const struct activity *call;
         (call = innermost_call(thread)) && call->script.place <= place;)
        activity_end_at(thread, call, time);
}

static void truncate_stack(struct thread *thread, uint64_t time) {
    struct recording *recording = thread->process->recording;
    end_calls_up_to(thread, PLACE_OF_TRUNCATED, time);
    struct trace_frame marker = {
        .function = trace_writer_string(recording->writer, MARKER_TRUNCATED), .type = FRAME_MARKER};
    begin_call(thread, recording_location(recording, marker), PLACE_OF_TRUNCATED, time);
    recording_note(recording, SOURCE_CALLS,
                   "some of the script's stacks start at " MARKER_TRUNCATED ": their outer calls "
                   "were lost, or began in a fiber before a fork");
}

void script_play_enter(const struct played_record *record) {
    struct thread *thread = record->thread;
    uint64_t place = record->words[0];
    if (record->words[1] == PLACES_DESCEND)
        end_calls_up_to(thread, place, record->time);
    begin_call(thread, scope_location(record->ring, record->small), place, record->time);
    runtime_count(thread, SOURCE_CALLS, KIND_CALLS,
                  (struct trace_event){.time = record->time,
                                       .stack = innermost_call(thread)->inside.scope,
                                       .count = 1});
}

// A return may have had no entry: that was lost, or a signal's handler raised in its place.
void script_play_leave(const struct played_record *record) {
    const activity_stack *stack = &record->thread->activities.stack;
    uint64_t place = record->words[0];
    for (size_t depth = stack->count; depth--;) {
        const struct activity *call = &stack->items[depth];
        if (call->type == ACTIVITY_CALL && call->script.place == place) {
            activity_end_at(record->thread, call, record->time);
            return;
        }
    }
}

void script_play_fiber(const struct played_record *record) {
    struct thread *thread = record->thread;
    activity_switch_task(thread, record->words[0], record->time);
    const struct activity *call = innermost_call(thread);
    if (record->words[1])
        end_calls_up_to(thread, PLACE_OF_TRUNCATED, record->time);
    else if ((call ? call->script.restarts : 0) != thread->script_restarts)
        truncate_stack(thread, record->time);
}

void script_play_fork(const struct played_record *record) {
    struct recording *recording = record->process->recording;
    struct script_fork *fork =
        &recording->script_forks[recording->script_fork_count++ % SCRIPT_FORKS];
    fork->number = record->words[0];
    fork->calls.count = 0;
    ARRAY_EACH (call, record->thread->activities.stack)
        if (call->type == ACTIVITY_CALL)
            ARRAY_PUSH(fork->calls, {call->script.place, call->location});
}

static const struct script_fork *find_fork(const struct recording *recording, uint64_t number) {
    for (size_t index = 0; number && index < SCRIPT_FORKS; index++)
        if (recording->script_forks[index].number == number)
            return &recording->script_forks[index];
    return NULL;
}

void script_play_restart(const struct played_record *record) {
    struct thread *thread = record->thread;
    const struct script_fork *fork = find_fork(record->process->recording, record->words[1]);
    // Nothing is known of the time since the last record that did arrive.
    uint64_t time = !fork && thread->activities.time ? thread->activities.time : record->time;
    thread->script_restarts++;
    activity_switch_task(thread, record->words[0], time);
    if (!fork) {
        truncate_stack(thread, time);
        return;
    }
    ARRAY_EACH (call, fork->calls)
        begin_call(thread, call->location, call->place, time);
}

void script_records_report(struct recording *recording) {
    if (recording->options->sources & SOURCE_CALLS && !recording->options->delay &&
        !(recording->described_sources & SOURCE_CALLS))
        recording_note(recording, SOURCE_CALLS,
                       "no calls were counted: they come from Julia, Python 3.11, Ruby, PHP 8 "
                       "and wick.h; for native functions use --scope");
}
