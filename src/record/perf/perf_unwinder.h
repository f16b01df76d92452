// Unwinds the copy of a stack that comes with a perf sample.
#pragma once

#include "record/code/address_space.h"
#include "unwind/walk.h"

// The caller frees it.
struct perf_unwinder *perf_unwinder_create(void);

struct stack_copy {
    struct unwind_registers registers;
    const char *bytes; // from the stack pointer upward
    uint64_t size;
    // Optional: the instruction pointer, then the return addresses that frame pointers led to.
    const uint64_t *chain;
    size_t chain_length;
};

// Gives frames as the agent would, valid until the next call, and returns their number.
size_t perf_unwinder_run(struct perf_unwinder *unwinder, const struct address_space *code,
                         const struct stack_copy *copy, const uint64_t **frames);
