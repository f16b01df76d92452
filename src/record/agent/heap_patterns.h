// The class that each numbered pattern of a ring stands for: see wire/records.h.
//
// A pattern outlives what its class was made from. The thread enters other scopes, or gives its
// ring to another, and a JIT puts other code at an address. The class is then found again.
#pragma once

#include "record/stacks.h"

struct heap_pattern {
    ledger_index class;
    uint32_t context; // of the class, or zero if its stack must be named again
};

// A zeroed one is empty.
struct heap_patterns {
    struct heap_pattern *all;         // WIRE_PATTERN_COUNT of them, or NULL
    struct changing_stack **changing; // likewise; for those with WIRE_PATTERN_MAY_CHANGE
    ARRAY(uint32_t) named;            // the changing ones that have been named in this version
    uint64_t version;
    struct stack_history history; // of the latest that was named again
};

void heap_patterns_clear(struct heap_patterns *patterns);

// `changing` is NULL, or the class's stack if that may come to mean other code.
void heap_patterns_set(struct heap_patterns *patterns, struct process *process, size_t number,
                       ledger_index class, const struct stack_history *changing);

// Brings the patterns up to the process's latest time. Returns the time until which they hold.
uint64_t heap_patterns_update(struct heap_patterns *patterns, struct process *process);

// The class of an allocation by the thread, or zero if there is no such pattern.
ledger_index heap_patterns_class(struct heap_patterns *patterns, struct thread *thread,
                                 size_t number);
