#include "record/quick_records.h"

#include "record/heap_blocks.h"

enum {
    STAMPS_WITHOUT_CLOCK = 16384, // at most 16 microseconds, against ticks of a millisecond
    LOOK_AHEAD = 12,              // records
};

void quick_records_set_pattern(struct link_ring *ring, struct ledger *ledger, size_t pattern,
                               ledger_index class) {
    ARRAY_EXTEND(ring->patterns, WIRE_PATTERN_COUNT);
    if (ring->patterns.items[pattern])
        ledger->classes.items[ring->patterns.items[pattern]].pins--;
    ring->patterns.items[pattern] = class;
    ledger->classes.items[class].pins++;
}

// A pattern outlives the thread that set it, and whatever that thread was working on.
__attribute__((noinline)) static ledger_index move_pattern(struct link_ring *ring, size_t pattern) {
    struct thread *thread = ring->slot->thread;
    struct ledger *ledger = &thread->process->ledger;
    struct trace_class key = ledger->classes.items[ring->patterns.items[pattern]].key;
    key.context = thread_context(thread);
    quick_records_set_pattern(ring, ledger, pattern, ledger_find(ledger, &key, ACCOUNT_PROCESS));
    return ring->patterns.items[pattern];
}

__attribute__((noinline)) static void advance_time(struct link *link, uint64_t stamp) {
    uint64_t time = record_clock_time(&link->recording->clock, stamp);
    process_seen_at(link->process, time);
    change_writer_tick(link->process->ledger.changes, time);
    link->heap_stamp = stamp;
}

// A block's entry and its class are mostly not in the cache, and waiting for them would be most of
// the work. This starts the loads for what may be a record further on; a wrong guess does no harm.
static void look_ahead(const struct link_ring *ring, const struct process *process,
                       const volatile struct wire_quick_record *record) {
    uint64_t word = record->type_and_address;
    __builtin_prefetch((const void *)(record + 4 * LOOK_AHEAD));
    __builtin_prefetch(block_map_find(&process->blocks, word >> 16), 1);
    if (ring->patterns.count)
        __builtin_prefetch(
            &process->ledger.classes.items[ring->patterns.items[word % WIRE_PATTERN_COUNT]], 1);
}

bool quick_records_play(struct link_ring *ring, uint64_t last_stamp) {
    struct link *link = ring->slot->link;
    struct thread *thread = ring->slot->thread;
    if (!thread || !link->recording->heap_category)
        return false;
    struct process *process = thread->process;
    uint64_t offset = ring->tail & (ring->size - 1), available = ring->head - ring->tail;
    const volatile struct wire_quick_record *records = (const void *)(ring->data + offset);
    size_t count =
        (available < ring->size - offset ? available : ring->size - offset) / sizeof *records;
    size_t limit = count < STREAM_BATCH ? count : STREAM_BATCH, played = 0;
    for (; played < limit; played++) {
        uint64_t word = records[played].type_and_address, stamp = records[played].stamp;
        size_t pattern = (uint16_t)word - (size_t)RECORD_QUICK_ALLOCATE;
        if ((uint16_t)word < RECORD_QUICK_FREE || (played && stamp > last_stamp))
            break;
        if (played + LOOK_AHEAD < count)
            look_ahead(ring, process, &records[played + LOOK_AHEAD]);
        if (stamp - link->heap_stamp >= STAMPS_WITHOUT_CLOCK)
            advance_time(link, stamp);
        if ((uint16_t)word == RECORD_QUICK_FREE) {
            heap_blocks_free(process, word >> 16, false);
            continue;
        }
        ledger_index class = pattern < ring->patterns.count ? ring->patterns.items[pattern] : 0;
        if (!class)
            return false;
        if (process->ledger.classes.items[class].key.context != thread->context)
            class = move_pattern(ring, pattern);
        heap_blocks_allocate(process, word >> 16, class);
    }
    ring->tail += played * sizeof *records;
    return played;
}
