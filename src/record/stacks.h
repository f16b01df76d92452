// Turns the addresses of a walk into a node of the file's tree of stacks.
#pragma once

#include "record/process.h"
#include "wire/records.h"

struct history_node {
    uint64_t frame;
    uint32_t stack;
};

// The previous stack of an event ring, outermost first, as nodes.
struct stack_history {
    ARRAY(struct history_node) nodes;
    uint64_t version; // of the code that they were named by
    bool is_truncated;
};

// The agent cannot read Go's table, so it calls a goroutine's stack truncated. Gives the number of
// frames up to the root if the table shows one, and otherwise `count`.
size_t stacks_count_to_root(const struct process *process, const uint64_t *frames, size_t count);

// Rises whenever an address has come to mean other code, up to the process's latest time.
uint64_t stacks_code_version(struct process *process);

// The stack of a hooked call, from the outer frames that it kept and its new ones, innermost first.
uint32_t stacks_of_call(struct process *process, struct stack_history *history, size_t kept,
                        const uint64_t *frames, size_t count);

// The user part of a CPU sample's stack, from all its frames, innermost first.
uint32_t stacks_of_sample(struct process *process, const uint64_t *frames, size_t count);

uint32_t stacks_with_marker(struct recording *recording, uint32_t stack, enum marker marker);

// `stack` with the kernel's frames of one of perf's call chains inside it.
uint32_t stacks_with_kernel(struct recording *recording, uint32_t stack, const uint64_t *chain,
                            size_t length);

// Writes a CPU sample, unless it has no weight or lies before --delay.
void stacks_write_sample(struct thread *thread, uint64_t time, uint32_t stack, uint64_t weight,
                         bool is_truncated);
