// Recognises the stacks that a thread keeps coming back to, without a walk.
//
// A walk is decided by where it starts and by the words that it reads. So if a call comes from the
// same place as an earlier one, and those words are all as they were, it has the same stack.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A word on the stack that a walk depended on.
struct stack_check {
    const uint64_t *place;
    uint64_t value;
};

enum {
    CHECKS_AT_ONCE = 4,
    HOT_STACK_BITS = 8,
    HOT_STACK_CHECKS = 128,
};

// Zeroed memory is a new one.
struct hot_stacks {
    struct hot_stack {
        const uint64_t *start; // the hook's frame
        uint64_t hash;
        uint64_t candidate; // the hash of the latest stack that was not recognised here
        uint32_t era, check_count;
    } stacks[1 << HOT_STACK_BITS];
    // Innermost first: the value, above 16 bits that count the words from the start to its place.
    uint64_t checks[1 << HOT_STACK_BITS][HOT_STACK_CHECKS];
    uint32_t additions;
    uint32_t era; // raise it to forget them all
};

static inline size_t hot_stacks_index(const uint64_t *hook_frame) {
    return ((uint64_t)hook_frame + (hook_frame[1] << 7)) * 0x9e3779b97f4a7c15U >>
           (64 - HOT_STACK_BITS);
}

static inline uint64_t hot_stacks_difference(const uint64_t *start, uint64_t check) {
    return start[(uint16_t)check] ^ check >> 16;
}

static inline uint64_t hot_stacks_try(const struct hot_stacks *hot, size_t index,
                                      const uint64_t *hook_frame) {
    const struct hot_stack *stack = &hot->stacks[index];
    if (stack->start != hook_frame || stack->era != hot->era)
        return 0;
    const uint64_t *check = hot->checks[index], *end = check + stack->check_count;
    for (; check < end; check += CHECKS_AT_ONCE)
        if (hot_stacks_difference(hook_frame, check[0]) |
            hot_stacks_difference(hook_frame, check[1]) |
            hot_stacks_difference(hook_frame, check[2]) |
            hot_stacks_difference(hook_frame, check[3]))
            return 0;
    return stack->hash;
}

// The hash of the stack, or zero. Stacks often differ only far from their start, so each start has
// two entries.
static inline uint64_t hot_stacks_find(const struct hot_stacks *hot, const uint64_t *hook_frame) {
    size_t index = hot_stacks_index(hook_frame);
    uint64_t hash = hot_stacks_try(hot, index, hook_frame);
    return hash ? hash : hot_stacks_try(hot, index ^ 1, hook_frame);
}

// Takes note of a stack that was not recognised. Returns whether it is worth adding.
static inline bool hot_stacks_want(struct hot_stacks *hot, const uint64_t *hook_frame,
                                   uint64_t hash) {
    struct hot_stack *stack = &hot->stacks[hot_stacks_index(hook_frame)];
    bool is_back = stack->candidate == hash;
    stack->candidate = hash;
    return is_back;
}

// `checks` are all that the walk depended on, outermost first. A stack too large is left out.
void hot_stacks_add(struct hot_stacks *hot, const uint64_t *hook_frame, uint64_t hash,
                    const struct stack_check *checks, size_t count);
