// Tells which memory an unwinder may read. A wrong table or a stray frame pointer must never make
// the agent fault, so what is not known to be the thread's own stack is first tried by the kernel.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// [low, high) is readable for as long as the thread lives. A signal handler may lower `low`.
struct stack_bounds {
    uint64_t low, high;
    uint64_t floor; // where the stack was found to end
};

bool stack_page_is_readable(uint64_t address);
bool stack_bounds_extend(struct stack_bounds *bounds, uint64_t stack_pointer);

// Set by a runtime whose tasks have stacks of their own. It gives the running task's, or an empty
// one, and is called in signal handlers too. See also call_stack_epoch.
extern struct stack_bounds (*stack_bounds_of_task)(void);

// Whether the stack pointer is on the thread's own stack.
static inline bool stack_bounds_include(struct stack_bounds *bounds, uint64_t stack_pointer) {
    return stack_pointer - bounds->low < bounds->high - bounds->low ||
           stack_bounds_extend(bounds, stack_pointer);
}

// The stack that the pointer is on, be it the thread's or the running task's, or an empty one.
struct stack_bounds stack_bounds_around(struct stack_bounds *bounds, uint64_t stack_pointer);
