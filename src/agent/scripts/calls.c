#include "agent/scripts/calls.h"

#include "agent/names.h"

#include <pthread.h>

enum {
    MAX_NAME = 512
};

static _Atomic uint64_t fork_count;
static _Thread_local uint64_t running_fiber, own_fork;
static _Thread_local bool has_reported, has_lost;

// After a loss the recorder's stack is no longer the script's, and it must hear so before all else.
static void write_record(struct thread *thread, enum record_type type, uint32_t small,
                         uint64_t first, uint64_t second) {
    uint64_t stamp = agent_stamp();
    has_reported = true;
    if (has_lost)
        has_lost = !ring_write_at(&thread->events, RECORD_SCRIPT_RESTART, 0, stamp,
                                  (const uint64_t[]){running_fiber, 0}, 2);
    if (!has_lost)
        has_lost = !ring_write_at(&thread->events, type, small, stamp,
                                  (const uint64_t[]){first, second}, 2);
}

static void before_fork(void) {
    struct thread *thread = has_reported ? script_calls_thread() : NULL;
    own_fork = thread ? (uint64_t)SYSTEM_CALL(SYS_getpid) << 32 | (uint32_t)++fork_count : 0;
    if (thread)
        write_record(thread, RECORD_SCRIPT_FORK, 0, own_fork, 0);
}

static void in_forked_child(void) {
    struct thread *thread = own_fork ? script_calls_thread() : NULL;
    has_lost = false;
    if (thread)
        write_record(thread, RECORD_SCRIPT_RESTART, 0, running_fiber, own_fork);
}

void script_calls_start(void) {
    static bool is_started;
    if (!is_started)
        pthread_atfork(before_fork, NULL, in_forked_child);
    is_started = true;
}

void script_calls_name(struct thread *thread, uint64_t key, const char *owner,
                       const char *separator, struct wick_site_ function) {
    char name[MAX_NAME];
    size_t length = 0;
    const char *pieces[] = {owner, separator, function.name};
    for (size_t index = 0; index < sizeof pieces / sizeof *pieces; index++)
        for (const char *letter = pieces[index]; letter && *letter && length < MAX_NAME - 1;)
            name[length++] = *letter++;
    name[length] = '\0';
    function.name = name;
    names_send(thread, key % WIRE_NAME_COUNT, key, &function);
}

void script_calls_enter(struct thread *thread, uint64_t key, uint64_t place,
                        enum wire_place_order order) {
    if (script_calls_know(thread, key))
        write_record(thread, RECORD_SCRIPT_ENTER, key % WIRE_NAME_COUNT, place, order);
    else
        has_lost = true;
}

void script_calls_leave(struct thread *thread, uint64_t place) {
    write_record(thread, RECORD_SCRIPT_LEAVE, 0, place, 0);
}

void script_calls_switch(struct thread *thread, uint64_t fiber, bool is_new) {
    if (fiber != running_fiber || is_new)
        write_record(thread, RECORD_SCRIPT_FIBER, 0, fiber, is_new);
    running_fiber = fiber;
}

uint64_t script_calls_fiber(void) {
    return running_fiber;
}
