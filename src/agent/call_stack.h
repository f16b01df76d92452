// The stack of a hooked call, found fast enough to be taken on every allocation.
//
// Successive stacks of a thread mostly share their outer frames. The walk stops at the first frame
// that the previous stack had at the same place, and then only checks that the words which led
// outward from there are unchanged. Those loads do not wait for each other, as a walk's do, and the
// result is exactly what a full walk would give.
//
// The check ends early at a frame of named_frames.h. While no call has been made through any of
// those, one that is still in its place is the same call, and so has the same callers.
#pragma once

#include "agent/hot_stacks.h"
#include "agent/rules.h"
#include "agent/unwinder.h"

struct call_frame {
    uint64_t stack_pointer, return_address, rbp;
    packed_rule rule;
};

// What a frame and its callers add up to.
struct frame_path {
    uint16_t first_check; // those before it lie beyond the nearest named frame
    bool needs_rbp;       // the walk outward from here depends on this frame's rbp
    bool may_change;      // one of them has RULE_MAY_CHANGE
};

struct remembered_frame {
    uint64_t stack_pointer, return_address;
    uint64_t rbp;         // if it is needed
    uint64_t hash;        // of its return address and its callers'
    uint32_t check_count; // so many of the stack's checks lead from the root to its return address
    struct frame_path path;
};

// Zeroed memory is a new one.
struct call_stack {
    size_t depth;
    size_t sent;          // outer frames that the recorder has
    size_t general_count; // frames in the unwinder, if that had to find the latest stack
    uint32_t generation;
    uint64_t epoch;
    uint64_t low, top; // of the stack that the remembered frames are on
    uint64_t too_deep; // if not zero, the frames below this have been too many
    // The latest stack passes through code that a JIT may replace, so an equal hash does not prove
    // equal functions.
    bool may_change;
    struct recent_rules rules;
    struct hot_stacks hot;
    struct remembered_frame frames[WIRE_MAX_FRAMES]; // of the previous stack, outermost first
    struct call_frame walked[WIRE_MAX_FRAMES];       // innermost first
    struct stack_check checks[2 * WIRE_MAX_FRAMES + 1];
    struct unwinder unwinder;
};

// Raise it before a call through a named frame, and before a task starts on a stack.
extern _Atomic uint64_t call_stack_epoch;

static inline uint64_t call_stack_mix(uint64_t hash, uint64_t value) {
    __uint128_t product = (__uint128_t)(hash ^ value) * 0x9e3779b97f4a7c15U;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

// Finds the stack of a hook's caller; `hook_frame` is the hook's __builtin_frame_address(0).
// Returns a hash of the stack and of which code is loaded, or zero for a stack that is too unusual
// for one.
uint64_t call_stack_take(struct call_stack *stack, struct stack_bounds *bounds,
                         const uint64_t *hook_frame);

// The hash that call_stack_take would return, if it is known without a walk, or else zero. The
// latest stack stays what it was.
static inline uint64_t call_stack_recognise(const struct call_stack *stack,
                                            const uint64_t *hook_frame) {
    bool is_current =
        stack->generation == atomic_load_explicit(&unwinder_generation, memory_order_relaxed) &&
        stack->epoch == atomic_load_explicit(&call_stack_epoch, memory_order_relaxed);
    return is_current ? hot_stacks_find(&stack->hot, hook_frame) : 0;
}

void call_stack_add_hot(struct call_stack *stack, const uint64_t *hook_frame, uint64_t hash);

// Call after call_stack_recognise has failed, with what call_stack_take then returned.
static inline void call_stack_learn(struct call_stack *stack, const uint64_t *hook_frame,
                                    uint64_t hash) {
    if (hot_stacks_want(&stack->hot, hook_frame, hash))
        call_stack_add_hot(stack, hook_frame, hash);
}

// How many frames of the latest stack the recorder lacks, beyond the `sent` ones.
static inline size_t call_stack_unsent(const struct call_stack *stack) {
    return stack->general_count + stack->depth - stack->sent;
}

static inline size_t call_stack_depth(const struct call_stack *stack) {
    return stack->general_count + stack->depth;
}

// Writes those frames as the wire wants them.
void call_stack_send(struct call_stack *stack, uint64_t *words);

// For a new thread, whose stack may overlap the previous one's.
static inline void call_stack_begin(struct call_stack *stack) {
    stack->depth = stack->sent = stack->low = stack->top = 0;
    stack->hot.era++;
}

static inline void call_stack_forget(struct call_stack *stack) {
    stack->depth = stack->sent = 0;
}
