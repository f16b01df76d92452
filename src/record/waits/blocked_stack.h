// Unwinds the stack of a blocked thread from outside, without stopping it.
//
// /proc gives only the stack pointer and the instruction. That is enough until a frame is measured
// from rbp and no function below it has saved that register. Then rbp is searched for: it points
// just below a return address, the call before that address leads to the frame's own function, and
// the walk from there reaches the thread's first function.
#pragma once

#include "record/perf/perf_unwinder.h"
#include "record/process.h"

// A zeroed one is ready.
struct blocked_stack {
    struct perf_unwinder *unwinder;
    ARRAY(char) bytes;
};

struct blocked_thread {
    struct process *process;
    uint32_t tid;
    uint64_t stack_pointer, instruction;
};

// As perf_unwinder_run. Returns zero, with errno set, if the thread's memory cannot be read.
size_t blocked_stack_unwind(struct blocked_stack *stack, const struct blocked_thread *thread,
                            const uint64_t **frames);

void blocked_stack_clear(struct blocked_stack *stack);
