// Keeps a process's block map and ledger in step.
#pragma once

#include "record/process.h"

static inline uint32_t *heap_blocks_make_place(struct process *process, uint64_t address) {
    uint32_t *place = block_map_find(&process->blocks, address);
    return __builtin_expect(place != NULL, 1) ? place : block_map_add(&process->blocks, address);
}

static inline void heap_blocks_put(struct process *process, uint32_t *place, ledger_index class) {
    if (__builtin_expect(*place, 0)) {
        ledger_lose(&process->ledger, *place);
        process->gaps.missed_frees++;
    }
    *place = class;
}

// Takes the block out of the map, but not out of its class, which is returned. `place` may be NULL.
static inline ledger_index heap_blocks_take(struct process *process, uint32_t *place,
                                            bool may_be_unknown) {
    ledger_index class = place ? *place : 0;
    if (class)
        *place = 0;
    else if (!may_be_unknown && !process->has_unseen_blocks)
        process->gaps.unmatched_frees++;
    return class;
}

static inline void heap_blocks_allocate_at(struct process *process, uint32_t *place,
                                           ledger_index class) {
    heap_blocks_put(process, place, class);
    ledger_gain(&process->ledger, class);
    process->recording->totals->allocations++;
}

static inline void heap_blocks_free_at(struct process *process, uint32_t *place,
                                       bool may_be_unknown) {
    ledger_index class = heap_blocks_take(process, place, may_be_unknown);
    if (class)
        ledger_lose(&process->ledger, class);
}

static inline void heap_blocks_allocate(struct process *process, uint64_t address,
                                        ledger_index class) {
    heap_blocks_allocate_at(process, heap_blocks_make_place(process, address), class);
}

static inline void heap_blocks_free(struct process *process, uint64_t address,
                                    bool may_be_unknown) {
    heap_blocks_free_at(process, block_map_find(&process->blocks, address), may_be_unknown);
}
