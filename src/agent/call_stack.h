// The stack of a hooked call, found fast enough to be taken on every allocation.
//
// Successive stacks of a thread mostly share their outer frames. The walk stops at the first frame
// that the previous stack had at the same place, and then only checks that the words which led
// outward from there are unchanged. Those loads do not wait for each other, as a walk's do, and the
// result is exactly what a full walk would give.
#pragma once

#include "agent/rules.h"
#include "agent/unwinder.h"

struct call_frame {
    uint64_t stack_pointer, return_address, rbp;
    packed_rule rule;
    bool needs_rbp; // the walk outward from here depends on this frame's rbp
};

// A word of the stack that the walk outward from a frame relies on.
struct stack_check {
    const uint64_t *address;
    uint64_t value;
    size_t frame;
};

// Zeroed memory is a new one.
struct call_stack {
    size_t depth;
    uint32_t generation;
    struct call_frame frames[WIRE_MAX_FRAMES]; // of the previous stack, outermost first
    uint32_t checks_through[WIRE_MAX_FRAMES];  // how many checks each frame and its callers have
    struct stack_check checks[2 * WIRE_MAX_FRAMES];
    struct call_frame walked[WIRE_MAX_FRAMES]; // innermost first
    struct unwinder unwinder;
};

// The outer frames kept from the previous stack, and the others, which are in unwinder.frames.
struct stack_change {
    uint32_t kept, added;
};

// `hook_frame` is __builtin_frame_address(0) of the hook that the program called.
struct stack_change call_stack_take(struct call_stack *stack, struct stack_bounds *bounds,
                                    const uint64_t *hook_frame);

// The recorder did not get the previous stack, so the next must be complete.
static inline void call_stack_forget(struct call_stack *stack) {
    stack->depth = 0;
}
