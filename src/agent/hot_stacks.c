#include "agent/hot_stacks.h"

#include <stdatomic.h>

void hot_stacks_add(struct hot_stacks *hot, const uint64_t *hook_frame, uint64_t hash,
                    const struct stack_check *checks, size_t count) {
    if (count > HOT_STACK_CHECKS)
        return;
    size_t index = hot_stacks_index(hook_frame) ^ hot->additions++ % 2;
    struct hot_stack *stack = &hot->stacks[index];
    uint64_t *packed = hot->checks[index];
    stack->start = NULL;
    atomic_signal_fence(memory_order_seq_cst); // a signal handler may jump out of the hook
    for (size_t number = 0; number < count; number++) {
        const struct stack_check *check = &checks[count - 1 - number];
        size_t distance = (size_t)(check->place - hook_frame);
        if (distance > UINT16_MAX || check->value >> 48)
            return;
        packed[number] = check->value << 16 | distance;
    }
    for (; count % CHECKS_AT_ONCE; count++)
        packed[count] = packed[0];
    *stack = (struct hot_stack){.hash = hash, .era = hot->era, .check_count = (uint32_t)count};
    atomic_signal_fence(memory_order_seq_cst);
    stack->start = hook_frame;
}
