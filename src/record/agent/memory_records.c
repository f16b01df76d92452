#include "record/agent/memory_records.h"

#include "record/memory/heap_blocks.h"

static struct mapping_caller caller_of(const struct played_record *record) {
    uint32_t stack = agent_records_stack(record);
    return (struct mapping_caller){thread_context(record->thread), stack};
}

void memory_play_allocate(const struct played_record *record) {
    struct process *process = record->process;
    uint32_t *place = heap_blocks_make_place(process, record->words[0]);
    __builtin_prefetch(place, 1);
    struct mapping_caller caller = caller_of(record);
    struct trace_class key = {.context = caller.context,
                              .stack = caller.stack,
                              .category = process->recording->heap_category,
                              .requested = record->words[1],
                              .allocated = record->words[2]};
    uint64_t pattern = record->words[3];
    const struct stack_history *changing =
        pattern & WIRE_PATTERN_MAY_CHANGE ? &record->ring->history : NULL;
    if ((key.requested | key.allocated) >> WIRE_QUICK_ADDRESS_BITS || // no allocator gave that
        (changing && changing->nodes.count > WIRE_MAX_CHANGING_FRAMES)) {
        link_give_up(record->ring->slot->link);
        return;
    }
    ledger_index class = ledger_find(&process->ledger, &key, ACCOUNT_PROCESS);
    pattern &= ~(uint64_t)WIRE_PATTERN_MAY_CHANGE;
    if (pattern < WIRE_PATTERN_COUNT)
        heap_patterns_set(&record->ring->patterns, process, pattern, class, changing);
    heap_blocks_allocate_at(process, place, class);
}

void memory_play_free(const struct played_record *record) {
    heap_blocks_free(record->process, record->words[0], record->small);
}

// The block leaves the map now, since its address is free for others, but counts until the call
// returns.
void memory_play_resize_begin(const struct played_record *record) {
    uint32_t *place = block_map_find(&record->process->blocks, record->words[0]);
    record->thread->resizing = heap_blocks_take(record->process, place, false);
}

static void drop_resized(const struct played_record *record) {
    if (record->thread->resizing)
        ledger_lose(&record->process->ledger, record->thread->resizing);
    record->thread->resizing = 0;
}

void memory_play_resized(const struct played_record *record) {
    drop_resized(record);
    memory_play_allocate(record);
}

void memory_play_resize_end(const struct played_record *record) {
    if (record->small)
        drop_resized(record);
    else if (record->thread->resizing)
        heap_blocks_put(record->process, heap_blocks_make_place(record->process, record->words[0]),
                        record->thread->resizing);
    record->thread->resizing = 0;
}

static struct address_range range_of(const struct played_record *record) {
    return (struct address_range){record->words[0], record->words[1]};
}

void memory_play_map(const struct played_record *record) {
    struct mappings *mappings = &record->process->mappings;
    struct mapping_caller caller = caller_of(record);
    uint64_t use = record->words[2];
    if (use == MAPPING_OTHER)
        mappings_remove(mappings, range_of(record));
    else
        mappings_add(mappings, range_of(record), use == MAPPING_USED ? PIECE_USED : PIECE_RESERVED,
                     caller);
}

void memory_play_unmap(const struct played_record *record) {
    mappings_remove(&record->process->mappings, range_of(record));
}

void memory_play_protect(const struct played_record *record) {
    mappings_protect(&record->process->mappings, range_of(record), record->words[2],
                     caller_of(record));
}

void memory_play_discard(const struct played_record *record) {
    mappings_discard(&record->process->mappings, range_of(record),
                     record->process->recording->round);
}

void memory_play_remap_begin(const struct played_record *record) {
    mappings_begin_move(&record->process->mappings, range_of(record), record->words[2],
                        &record->thread->moving);
}

void memory_play_remapped(const struct played_record *record) {
    mappings_end_move(&record->process->mappings, &record->thread->moving, range_of(record),
                      caller_of(record));
}

void memory_play_remap_failed(const struct played_record *record) {
    mappings_undo_move(&record->process->mappings, &record->thread->moving);
}
