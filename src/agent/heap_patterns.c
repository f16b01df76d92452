#include "agent/heap_patterns.h"

enum {
    WORDS_PER_LINE = 8,
    WARMING_TURNS = 256,
    MANY_PATTERNS = 4096, // fewer stay in the cache by themselves
};

// Fetches the next part of a table into the second-level cache.
INSIDE_HOOK void warm(const uint64_t *table, size_t count, size_t turn) {
    const uint64_t *part = table + turn % WARMING_TURNS * (count / WARMING_TURNS);
#pragma GCC unroll 8
    for (size_t word = 0; word < count / WARMING_TURNS; word += WORDS_PER_LINE)
        __builtin_prefetch(part + word, 0, 2);
}

// A compiler evicts most of these tables between two uses of an entry, and a walk waits for each
// miss in turn. A prefetch waits for nothing.
static void keep_tables_warm(struct thread *thread) {
    if (thread->new_patterns < MANY_PATTERNS)
        return;
    size_t turn = thread->walk_count++;
    warm(thread->patterns, WIRE_PATTERN_COUNT, turn);
    warm(thread->stack.rules.entries, 1 << RULE_INDEX_BITS, turn);
}

// Writes the stack that was taken last, and makes it a pattern if it can be one.
__attribute__((noinline)) static void write_new(struct thread *thread, enum record_type type,
                                                const struct heap_block *block, uint64_t stack) {
    bool may_change = !thread->pinned_stack && thread->stack.may_change;
    bool is_pattern =
        stack && (!may_change || call_stack_depth(&thread->stack) <= WIRE_MAX_CHANGING_FRAMES);
    uint64_t hash = heap_patterns_hash(stack, *block);
    size_t pattern = hash % WIRE_PATTERN_COUNT;
    uint64_t fields[] = {block->address, block->requested, block->allocated,
                         is_pattern ? pattern + (may_change ? WIRE_PATTERN_MAY_CHANGE : 0)
                                    : WIRE_PATTERN_COUNT};
    if (thread_write_with_stack(thread, type, agent_stamp_after(), fields, 4) && is_pattern) {
        thread->patterns[pattern] = hash;
        thread->new_patterns++;
    }
}

void heap_patterns_write_walked(struct thread *thread, enum record_type type,
                                const struct heap_block *block, const void *hook_frame,
                                bool is_recognised) {
    uint64_t stack = thread_take_stack(thread, hook_frame);
    if (!heap_patterns_write_known(thread, type, *block, stack))
        write_new(thread, type, block, stack);
    if (!is_recognised) {
        call_stack_learn(&thread->stack, hook_frame, stack);
        keep_tables_warm(thread);
    }
}
