// Writes an allocation: as the number of its pattern if the recorder has that, or else in full.
#pragma once

#include "agent/heap_owners.h"
#include "agent/thread.h"

// Two patterns with the same 64 bits would be taken for one: about once in 10^15 allocations.
static inline uint64_t heap_patterns_hash(uint64_t stack, struct heap_block block) {
    return call_stack_mix(stack, block.requested) + block.allocated * (2 * WIRE_PATTERN_COUNT + 1);
}

// `stack` is a hash, or zero. False if the recorder does not have the pattern.
INSIDE_HOOK bool heap_patterns_write_known(struct thread *thread, enum record_type type,
                                           struct heap_block block, uint64_t stack) {
    uint64_t hash = heap_patterns_hash(stack, block);
    size_t pattern = hash % WIRE_PATTERN_COUNT;
    if (!stack || thread->patterns[pattern] != hash || !ring_is_quick(block.address))
        return false;
    uint64_t stamp = agent_stamp_after();
    if (type == RECORD_RESIZED)
        ring_write_at(&thread->events, RECORD_RESIZE_END, true, stamp, &(uint64_t){0}, 1);
    ring_write_quick(&thread->events, RECORD_QUICK_ALLOCATE + pattern, block.address, stamp);
    return true;
}

// Takes the stack first. `is_recognised` says that call_stack_recognise knew it.
void heap_patterns_write_walked(struct thread *thread, enum record_type type,
                                const struct heap_block *block, const void *hook_frame,
                                bool is_recognised);

// `type` is RECORD_ALLOCATE or RECORD_RESIZED.
INSIDE_HOOK void heap_patterns_write(struct thread *thread, enum record_type type,
                                     struct heap_block block, const void *hook_frame) {
    uint64_t stack = thread->pinned_stack ? thread->pinned_stack
                                          : call_stack_recognise(&thread->stack, hook_frame);
    if (stack && heap_patterns_write_known(thread, type, block, stack))
        return;
    struct heap_block copy = block; // so that the original can stay in registers
    heap_patterns_write_walked(thread, type, &copy, hook_frame, stack != 0);
}
