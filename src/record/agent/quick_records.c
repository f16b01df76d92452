#include "record/agent/quick_records.h"

#include "record/memory/heap_blocks.h"

enum {
    BATCH = 128,
    RECORDS_AHEAD = 64, // that are fetched from the core which wrote them
};

// A place in a ring. The target could change the record there, so it is read once.
struct cursor {
    struct wire_quick_record record;
    const volatile struct wire_quick_record *next, *end;
    const struct heap_pattern *patterns;
    uint32_t context;
};

// Whether the cursor is at a record of the allocator.
static inline bool read_record(struct cursor *cursor) {
    if (cursor->next == cursor->end)
        return false;
    __builtin_prefetch((const void *)(cursor->next + RECORDS_AHEAD));
    cursor->record.type_and_address = cursor->next->type_and_address;
    cursor->record.stamp = cursor->next->stamp;
    return (uint16_t)cursor->record.type_and_address >= RECORD_QUICK_FREE;
}

static const struct wire_quick_record *first_record(const struct link_ring *ring) {
    return (const void *)(ring->data + (ring->tail & (ring->size - 1)));
}

static bool open_cursor(struct cursor *cursor, const struct link_ring *ring) {
    static struct heap_pattern no_patterns[WIRE_PATTERN_COUNT];
    const struct thread *thread = ring->slot->thread;
    if (!thread)
        return false;
    uint64_t room = ring->size - (ring->tail & (ring->size - 1)), filled = ring->head - ring->tail;
    cursor->next = first_record(ring);
    cursor->end = cursor->next + (filled < room ? filled : room) / sizeof *cursor->next;
    cursor->patterns = ring->patterns.all ? ring->patterns.all : no_patterns;
    cursor->context = thread->context ? thread->context : UINT32_MAX;
    return read_record(cursor);
}

static void close_cursor(const struct cursor *cursor, struct link_ring *ring) {
    size_t count = (size_t)(cursor->next - first_record(ring));
    ring->tail += count * sizeof *cursor->next;
    if (count)
        ring->stamp = cursor->next[-1].stamp;
}

static inline struct cursor *earliest(struct cursor *cursors, size_t count) {
    size_t best = 0;
    uint64_t stamp = cursors->record.stamp;
    for (size_t index = 1; index < count; index++) {
        uint64_t other = cursors[index].record.stamp;
        best += (index - best) & -(size_t)(other < stamp);
        stamp = other < stamp ? other : stamp;
    }
    return cursors + best;
}

struct found_record {
    uint32_t *place;
    ledger_index gained; // zero for a free
    int32_t sign;        // 1 for an allocation, -1 for a free
};

// Takes the records that are due and need nothing new, and finds their places. Those are mostly not
// in the cache, and waiting for each in turn would be most of the work, so this only starts their
// loads. Which thread comes next cannot be predicted, nor which of malloc and free, so nothing
// branches on either.
__attribute__((always_inline)) static inline size_t
find_places(struct process *process, struct cursor *restrict cursors, size_t cursor_count,
            uint64_t last_stamp, struct found_record *restrict found) {
    const struct ledger_tally *tallies = process->ledger.tallies.items;
    size_t count = 0;
    struct cursor *cursor = cursors;
    do {
        cursor = earliest(cursors, cursor_count);
        uint64_t word = cursor->record.type_and_address;
        uint32_t *place = block_map_find(&process->blocks, word >> 16);
        struct heap_pattern pattern = cursor->patterns[word % WIRE_PATTERN_COUNT];
        uint32_t if_allocation = -(uint32_t)((uint16_t)word >= RECORD_QUICK_ALLOCATE);
        if (cursor->record.stamp > last_stamp || !place ||
            (pattern.context ^ cursor->context) & if_allocation)
            break;
        __builtin_prefetch(place, 1);
        __builtin_prefetch(&tallies[pattern.class], 1);
        found[count++] = (struct found_record){place, pattern.class & if_allocation,
                                               (int32_t)(~if_allocation | 1)};
        cursor->next++;
    } while (count < BATCH && read_record(cursor));
    return count;
}

// Stops at the first record that is out of the ordinary.
__attribute__((noinline)) static size_t
play_ordinary(struct process *process, const struct found_record *first, size_t count) {
    struct ledger_tally *tallies = process->ledger.tallies.items;
    struct change_run run = change_run_begin(process->ledger.changes, count);
    const struct found_record *next = first;
    int64_t growth = 0;
    for (; next < first + count; next++) {
        struct found_record record = *next;
        uint64_t held = *record.place;
        // Just one of the two must have a class. Class zero has no code.
        if (held * record.gained != 0)
            break;
        struct ledger_tally *tally = &tallies[held | record.gained];
        struct ledger_tally before = *tally;
        if (!before.code)
            break;
        *record.place = record.gained;
        tally->blocks = before.blocks + record.sign;
        growth += record.sign;
        change_run_add(&run, before.code, record.sign, before.requested, before.allocated);
    }
    change_run_end(process->ledger.changes, run, (size_t)(next - first));
    process->recording->totals->allocations += (uint64_t)(next - first + growth) / 2;
    return (size_t)(next - first);
}

static void play_found(struct process *process, const struct found_record *found, size_t count) {
    for (size_t index = 0; (index += play_ordinary(process, found + index, count - index)) < count;
         index++) {
        if (found[index].gained)
            heap_blocks_allocate_at(process, found[index].place, found[index].gained);
        else
            heap_blocks_free_at(process, found[index].place, false);
    }
}

// Handles whatever a record may need.
static bool play_carefully(struct link_ring *ring, struct cursor *cursor) {
    struct thread *thread = ring->slot->thread;
    uint64_t word = cursor->record.type_and_address;
    cursor->next++;
    if ((uint16_t)word == RECORD_QUICK_FREE) {
        heap_blocks_free(thread->process, word >> 16, false);
        return true;
    }
    ledger_index class = heap_patterns_class(&ring->patterns, thread, word % WIRE_PATTERN_COUNT);
    if (class)
        heap_blocks_allocate(thread->process, word >> 16, class);
    return class;
}

// Moves time on to the stamp. Returns the last stamp that needs no more of that.
static uint64_t set_time(struct link_ring *const *rings, size_t ring_count, uint64_t stamp) {
    struct process *process = rings[0]->slot->thread->process;
    const struct record_clock *clock = &process->recording->clock;
    uint64_t time = record_clock_time(clock, stamp);
    process_seen_at(process, time);
    change_writer_tick(process->ledger.changes, time);
    uint64_t end = time - time % CHANGE_TICK_NS + CHANGE_TICK_NS;
    for (size_t index = 0; index < ring_count; index++) {
        uint64_t expiry = heap_patterns_update(&rings[index]->patterns, process);
        end = expiry < end ? expiry : end;
    }
    return record_clock_stamp(clock, end - 1);
}

bool quick_records_play(struct link_ring *const *rings, size_t ring_count, uint64_t last_stamp) {
    struct cursor cursors[STREAM_TEAM];
    size_t opened = 0;
    while (opened < ring_count && open_cursor(&cursors[opened], rings[opened]))
        opened++;
    if (!opened || opened < ring_count)
        return false;
    struct process *process = rings[0]->slot->link->process;
    if (!(process->recording->settings.flags & (WIRE_HEAP | WIRE_OBJECTS)))
        return false;
    uint64_t end = set_time(rings, ring_count, cursors->record.stamp);
    end = end < last_stamp ? end : last_stamp;
    struct found_record found[BATCH];
    size_t count = ring_count == 1 ? find_places(process, cursors, 1, end, found)
                                   : find_places(process, cursors, ring_count, end, found);
    play_found(process, found, count);
    bool is_valid = count || play_carefully(rings[0], cursors);
    for (size_t index = 0; index < ring_count; index++) {
        close_cursor(&cursors[index], rings[index]);
        process_seen_at(process,
                        record_clock_time(&process->recording->clock, rings[index]->stamp));
    }
    return is_valid;
}
