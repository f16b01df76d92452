#include "record/agent/quick_records.h"

#include "record/memory/heap_blocks.h"

enum {
    STAMPS_WITHOUT_CLOCK = 1 << 16, // at most 66 microseconds, against ticks of a millisecond
    BATCH = 64,
};

void quick_records_set_pattern(struct link_ring *ring, struct ledger *ledger, size_t pattern,
                               ledger_index class) {
    ARRAY_EXTEND(ring->patterns, WIRE_PATTERN_COUNT);
    if (ring->patterns.items[pattern])
        ledger->classes.items[ring->patterns.items[pattern]].pins--;
    ring->patterns.items[pattern] = class;
    ledger->classes.items[class].pins++;
}

// Handles whatever a record may need.
static bool play_carefully(struct link_ring *ring, uint64_t word, uint64_t stamp) {
    struct thread *thread = ring->slot->thread;
    struct process *process = thread->process;
    struct ledger *ledger = &process->ledger;
    uint64_t time = record_clock_time(&process->recording->clock, stamp);
    process_seen_at(process, time);
    change_writer_tick(ledger->changes, time);
    ring->slot->link->heap_stamp = stamp;
    if ((uint16_t)word == RECORD_QUICK_FREE) {
        heap_blocks_free(process, word >> 16, false);
        return true;
    }
    size_t pattern = word % WIRE_PATTERN_COUNT;
    if (!ring->patterns.count || !ring->patterns.items[pattern])
        return false;
    // A pattern outlives the thread that set it, and whatever that thread was working on.
    struct trace_class key = ledger->classes.items[ring->patterns.items[pattern]].key;
    if (key.context != thread_context(thread)) {
        key.context = thread->context;
        quick_records_set_pattern(ring, ledger, pattern,
                                  ledger_find(ledger, &key, ACCOUNT_PROCESS));
    }
    heap_blocks_allocate(process, word >> 16, ring->patterns.items[pattern]);
    return true;
}

struct found_record {
    uint32_t *place;
    ledger_index class; // that an allocation gains
    bool is_free;
};

// Finds the places of the records that are due. They are mostly not in the cache, and waiting for
// each in turn would be most of the work, so this only starts their loads.
static size_t find_places(const struct link_ring *ring,
                          const volatile struct wire_quick_record *records, size_t count,
                          uint64_t last_stamp, struct found_record *found) {
    static const ledger_index no_patterns[WIRE_PATTERN_COUNT];
    const ledger_index *patterns = ring->patterns.count ? ring->patterns.items : no_patterns;
    const struct link *link = ring->slot->link;
    const struct block_map blocks = link->process->blocks;
    const struct ledger_class *classes = link->process->ledger.classes.items;
    uint64_t first_stamp = link->heap_stamp, span = last_stamp - first_stamp;
    span = span < STAMPS_WITHOUT_CLOCK ? span : STAMPS_WITHOUT_CLOCK;
    struct block_cursor cursor = {0};
    for (size_t index = 0; index < count; index++) {
        uint64_t word = records[index].type_and_address;
        __builtin_prefetch((const void *)&records[index + 2 * BATCH]);
        if ((uint16_t)word < RECORD_QUICK_FREE || records[index].stamp - first_stamp > span)
            return index;
        uint32_t *place = block_map_find(&blocks, &cursor, word >> 16);
        if (!place)
            return index;
        ledger_index class = patterns[word % WIRE_PATTERN_COUNT];
        __builtin_prefetch(place, 1);
        __builtin_prefetch(&classes[class].held, 1);
        found[index] = (struct found_record){place, class, (uint16_t)word == RECORD_QUICK_FREE};
    }
    return count;
}

// Stops at the first record that is out of the ordinary. Which of malloc and free comes next cannot
// be predicted, so nothing branches on it.
static size_t play_ordinary(struct thread *thread, const struct found_record *found, size_t count) {
    struct ledger *ledger = &thread->process->ledger;
    struct ledger_class *classes = ledger->classes.items;
    struct change_run run = change_run_begin(ledger->changes, count);
    uint32_t context = thread->context;
    size_t played = 0, frees = 0;
    for (; played < count; played++) {
        struct found_record record = found[played];
        ledger_index held = *record.place, gained = record.class & (record.is_free - 1U);
        struct ledger_class *class = &classes[record.is_free ? held : gained];
        if ((!held == record.is_free) | (class->number - 1 >= CHANGE_RUN_CLASS_LIMIT) |
            (!record.is_free & (class->key.context != context)))
            break;
        *record.place = gained;
        class->held.blocks += 1 - 2 * record.is_free;
        frees += record.is_free;
        change_run_add(&run, class->number, record.is_free, class->key.requested,
                       class->key.allocated);
    }
    change_run_end(ledger->changes, run, played);
    thread->process->recording->totals->allocations += played - frees;
    return played;
}

bool quick_records_play(struct link_ring *ring, uint64_t last_stamp) {
    struct thread *thread = ring->slot->thread;
    if (!thread || !(thread->process->recording->settings.flags & (WIRE_HEAP | WIRE_OBJECTS)))
        return false;
    uint64_t offset = ring->tail & (ring->size - 1), available = ring->head - ring->tail;
    const volatile struct wire_quick_record *records = (const void *)(ring->data + offset);
    size_t count =
        (available < ring->size - offset ? available : ring->size - offset) / sizeof *records;
    struct found_record found[BATCH];
    count = find_places(ring, records, count < BATCH ? count : BATCH, last_stamp, found);
    size_t played = play_ordinary(thread, found, count);
    ring->tail += (played ? played : 1) * sizeof *records;
    return played || play_carefully(ring, records->type_and_address, records->stamp);
}
