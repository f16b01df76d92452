#include "agent/runtime_spans.h"

#include "agent/names.h"
#include "agent/start.h"

static _Atomic uint64_t last_number; // of pins and suspensions
static _Thread_local size_t compilation_depth;

static uint64_t name_of(struct thread *thread, const char *text) {
    return names_number(thread, text, WIRE_NO_NAME);
}

static void write_with_stack(struct thread *thread, enum record_type type, uint64_t stamp,
                             uint64_t field, const void *frame) {
    thread_take_stack(thread, frame);
    thread_write_with_stack(thread, type, stamp, &field, 1);
}

void runtime_offers(enum wire_flag source) {
    struct thread *thread = thread_for(source);
    if (thread)
        RING_WRITE(&thread->events, RECORD_SOURCE, 0, source);
}

void compilation_begin(const char *name, const void *frame) {
    struct thread *thread = thread_for(WIRE_COMPILE);
    if (!thread)
        return;
    uint64_t number = name_of(thread, name);
    write_with_stack(thread, RECORD_COMPILE_BEGIN, agent_stamp(), number, frame);
    if (!compilation_depth++ && !(agent_settings.flags & WIRE_INTERNALS))
        thread->pinned_stack = call_stack_mix(WIRE_PINNED_STACK, ++last_number << 32) | 1;
}

void compilation_tag(const char *key, const char *value) {
    names_write_tag(thread_for(WIRE_COMPILE), key, value);
}

void compilation_end(void) {
    struct thread *thread = thread_for(WIRE_COMPILE);
    if (!thread)
        return;
    RING_WRITE(&thread->events, RECORD_UNIT_END, 0, 0);
    if (compilation_depth && !--compilation_depth)
        thread->pinned_stack = 0;
}

void phase_begin(enum wire_flag source, const char *name, uint64_t stamp) {
    struct thread *thread = thread_for(source);
    if (!thread)
        return;
    uint64_t number = name_of(thread, name);
    ring_write_at(&thread->events, RECORD_PHASE_BEGIN, 0, stamp, &number, 1);
}

void phase_end(enum wire_flag source) {
    struct thread *thread = thread_for(source);
    if (thread)
        RING_WRITE(&thread->events, RECORD_PHASE_END, 0, 0);
}

struct suspended_compilations compilations_suspend(void) {
    struct thread *thread = compilation_depth ? thread_for(WIRE_COMPILE) : NULL;
    if (!thread)
        return (struct suspended_compilations){0};
    // The top bit keeps it apart from the addresses and counts that programs name their tasks by.
    struct suspended_compilations suspended = {++last_number | 1ULL << 63, thread->pinned_stack,
                                               compilation_depth};
    RING_WRITE(&thread->events, RECORD_TASK, WIRE_TASK_SUSPEND, suspended.task);
    thread->pinned_stack = compilation_depth = 0;
    return suspended;
}

void compilations_resume(struct suspended_compilations suspended) {
    struct thread *thread = suspended.depth ? thread_for(WIRE_COMPILE) : NULL;
    if (!thread)
        return;
    ring_write_at(&thread->events, RECORD_TASK, WIRE_TASK_RESUME, agent_stamp_after(),
                  &suspended.task, 1);
    if (!compilation_depth)
        thread->pinned_stack = suspended.pinned_stack;
    compilation_depth += suspended.depth;
}

void collection_begin(uint64_t stamp, const void *frame) {
    struct thread *thread = thread_for(WIRE_GC);
    if (thread)
        write_with_stack(thread, RECORD_GC_BEGIN, stamp, WIRE_NO_NAME, frame);
}

void collection_safepoint(uint64_t nanoseconds, const void *frame) {
    struct thread *thread = thread_for(WIRE_GC);
    if (thread)
        write_with_stack(thread, RECORD_SAFEPOINT, agent_stamp(), nanoseconds, frame);
}

void collection_end(const char *kind, uint64_t freed_bytes) {
    struct thread *thread = thread_for(WIRE_GC);
    if (!thread)
        return;
    RING_WRITE(&thread->events, RECORD_GC_KIND, 0, name_of(thread, kind));
    RING_WRITE(&thread->events, RECORD_GC_END, 0, freed_bytes);
}
