// Reports the calls of an interpreted script. The recorder keeps the stacks: see
// record/agent/script_records.h.
//
// A call is known by its `place`, the address of the interpreter's frame, so an entry or a return
// that the interpreter leaves out cannot shift all the others. A fiber is known by any address.
#pragma once

#include "agent/thread.h"

#include <wick.h>

// Once an interpreter will report. From then on a forked child has its parent's calls.
void script_calls_start(void);

// The calling thread's state, or NULL if nothing is recorded. The others need it to be there.
static inline struct thread *script_calls_thread(void) {
    return thread_for(WIRE_CALLS);
}

// Whether the recorder has the function with this hash, so that script_calls_enter needs no name.
static inline bool script_calls_know(const struct thread *thread, uint64_t key) {
    return thread->names[key % WIRE_NAME_COUNT] == key;
}

// The name is "OWNER" "SEPARATOR" "NAME", cut if it is very long.
void script_calls_name(struct thread *thread, uint64_t key, const char *owner,
                       const char *separator, struct wick_site_ function);

void script_calls_enter(struct thread *thread, uint64_t key, uint64_t place,
                        enum wire_place_order order);
void script_calls_leave(struct thread *thread, uint64_t place);

// Zero is the fiber with which the thread began. A new one may have the address of a dead one.
void script_calls_switch(struct thread *thread, uint64_t fiber, bool is_new);
uint64_t script_calls_fiber(void);
