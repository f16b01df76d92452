// The agent's state for each thread. A state and its slot pass to a new thread only once the old
// one is really gone, because libc frees memory after the last destructor has run.
#pragma once

#include "agent/call_stack.h"
#include "agent/repeats.h"
#include "agent/sampler.h"
#include "agent/scripts/ruby_frames.h"
#include "agent/signal_stack.h"
#include "agent/start.h"

enum thread_use {
    THREAD_RUNNING,
    THREAD_EXITING,
    THREAD_FREE,
};

// The objects that were allocated through a slot: see tracked.h.
struct tracked_list {
    uintptr_t *addresses;
    size_t count, capacity;
    size_t settled;      // so many at the start die only in a full collection
    bool is_out_of_step; // with the recorder's list
    uint32_t untyped_number;
    uintptr_t untyped_address; // of an object that is not added until its type is known
};

struct thread {
    struct ring events;
    struct stack_bounds bounds;
    // While this is not zero no stack is walked, and it stands for the hash of each. The recorder
    // puts those events under the call that started the runtime's compiler.
    uint64_t pinned_stack;
    size_t new_patterns, walk_count; // see heap_patterns.c
    struct tracked_list tracked;
    struct thread *next;
    size_t slot;
    _Atomic enum thread_use use;
    _Atomic int tid; // zero while it waits for its thread to start
    void *(*routine)(void *);
    void *argument;
    uint64_t patterns[WIRE_PATTERN_COUNT]; // the hash of each that the recorder has
    uint64_t names[WIRE_NAME_COUNT];       // likewise
    struct repeats repeats;
    struct sampler sampler;
    struct call_stack stack;
    struct ruby_frames ruby_frames;
    struct signal_stack signal_stack; // last, so that a forked child can keep it alone
};

extern _Thread_local struct thread *thread_own;

void threads_initialise(void);

// In a forked child: lets go of the parent's threads. The caller's is kept mapped if `is_in_use`.
void threads_forget(bool is_in_use);

// The states of all threads, living or not, are linked from this one.
struct thread *threads_first(void);

// A state for a thread that is about to begin, or NULL if there is no room.
struct thread *thread_claim(void);

// Lets thread_claim give the state to another thread, once its own is gone.
void thread_give_up(struct thread *thread, enum thread_use use);

// Makes the state the calling thread's and introduces the thread to the recorder.
void thread_begin(struct thread *thread);

// Claims and begins. NULL counts as a lost record.
struct thread *thread_adopt(void);

// Only while the agent is recording.
static inline struct thread *thread_current(void) {
    return __builtin_expect(thread_own != NULL, 1) ? thread_own : thread_adopt();
}

// The calling thread's state if any of the sources is being recorded, or else NULL.
static inline struct thread *thread_for(unsigned sources) {
    return agent_settings.flags & sources && agent_ensure_started() ? thread_current() : NULL;
}

void thread_report_name(struct thread *thread);

// As call_stack_take.
static inline uint64_t thread_take_stack(struct thread *thread, const void *hook_frame) {
    return thread->pinned_stack ? thread->pinned_stack
                                : call_stack_take(&thread->stack, &thread->bounds, hook_frame);
}

// Writes a record of some fields and then the stack that was taken last. False if it was lost.
bool thread_write_with_stack(struct thread *thread, enum record_type type, uint64_t stamp,
                             const uint64_t *fields, size_t field_count);
