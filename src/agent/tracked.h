// Objects of a tracing collector, which never sees the dead ones and so cannot report frees.
//
// Each thread lists the addresses of its objects, and the recorder lists their classes in the same
// order. After marking, a bit for each says whether it is still alive, and both drop the dead.
#pragma once

#include "agent/thread.h"

#include <wick.h>

// Gives the pattern `number` to objects like this one, at the stack that was taken last. `type` may
// be NULL if tracked_set_type follows. False if the record was lost.
bool tracked_define(struct thread *thread, uint32_t number, uint64_t key, const char *type,
                    size_t requested, size_t allocated);

bool tracked_grow(struct tracked_list *list);

static inline bool tracked_has_room(struct tracked_list *list) {
    return __builtin_expect(list->count < list->capacity, 1) || tracked_grow(list);
}

static inline void tracked_add(struct thread *thread, uint32_t number, uintptr_t address) {
    struct tracked_list *list = &thread->tracked;
    if (tracked_has_room(list) && repeats_write(&thread->repeats, &thread->events, number))
        list->addresses[list->count++] = address;
}

// Completes a pattern of `owner`, which is `thread` or is stopped, and adds its first object.
void tracked_set_type(struct thread *thread, struct thread *owner, uint32_t number,
                      const char *type, uintptr_t address);

// Asks about each object of each thread, which must all be stopped. Objects that were settled are
// passed over unless `is_full`.
void tracked_sweep(struct thread *thread, wick_fate (*fate_of)(uintptr_t address), bool is_full);
