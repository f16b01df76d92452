#include "record/agent/repeat_records.h"

#include "record/agent/runtime_records.h"
#include "record/agent/scope_records.h"
#include "record/memory/heap_blocks.h"

enum {
    LONGEST_RUN = 1 << 14
};

static struct repeat_pattern *pattern_of(struct link_ring *ring, uint64_t number) {
    ARRAY_EXTEND(ring->repeats, WIRE_REPEAT_COUNT);
    return &ring->repeats.items[number % WIRE_REPEAT_COUNT];
}

static struct repeat_pattern *object_pattern_of(struct link_ring *ring, uint64_t number) {
    return pattern_of(ring, WIRE_FIRST_OBJECT + number % WIRE_REPEATS_OF_KIND);
}

void repeat_play_dispatch_pattern(const struct played_record *record) {
    struct repeat_pattern pattern = {.stack = agent_records_stack(record),
                                     .label = scope_name(record->ring, record->words[1])->text};
    pattern.detail = scope_name(record->ring, record->words[2])->text;
    *pattern_of(record->ring, record->words[0]) = pattern;
}

void repeat_play_object_pattern(const struct played_record *record) {
    uint64_t name = record->words[1];
    struct repeat_pattern *pattern = object_pattern_of(record->ring, record->words[0]);
    *pattern = (struct repeat_pattern){.stack = agent_records_stack(record),
                                       .label = scope_name(record->ring, name)->text,
                                       .requested = record->words[2],
                                       .allocated = record->words[3]};
    if (name == WIRE_NAME_TO_COME)
        record->ring->untyped = pattern;
}

// Zero while costs are not recorded.
static ledger_index class_of(struct thread *thread, const struct repeat_pattern *pattern,
                             uint64_t time) {
    if (!process_records_costs(thread->process, time))
        return 0;
    return runtime_object_class(thread, (struct trace_class){.stack = pattern->stack,
                                                             .label = pattern->label,
                                                             .requested = pattern->requested,
                                                             .allocated = pattern->allocated});
}

static void gain(struct process *process, ledger_index class, uint32_t count, uint64_t time) {
    if (!class)
        return;
    change_writer_tick(process->ledger.changes, time);
    ledger_change_blocks(&process->ledger, class, count);
    process->recording->totals->allocations += count;
}

static void add_untyped(struct link_ring *ring, uint64_t time) {
    struct thread *thread = ring->slot->thread;
    ledger_index class = class_of(thread, ring->untyped, time);
    gain(thread->process, class, 1, time);
    ARRAY_PUSH(ring->slot->tracked.classes, class);
    ring->untyped = NULL;
}

void repeat_play_object_type(const struct played_record *record) {
    const struct link *link = record->ring->slot->link;
    uint64_t slot = record->words[0];
    struct link_ring *owner = slot < link->slots.count ? &link->slots.items[slot]->events : NULL;
    if (!owner || !owner->untyped)
        return;
    owner->untyped->label = scope_name(record->ring, record->words[1])->text;
    add_untyped(owner, record->time);
}

void repeat_records_finish(struct link_ring *ring) {
    if (ring->untyped)
        add_untyped(ring, ring->slot->thread->process->unit.end);
}

void repeat_play_object_block(const struct played_record *record) {
    struct process *process = record->process;
    uint64_t address = record->words[0];
    ledger_index class =
        class_of(record->thread, object_pattern_of(record->ring, record->small), record->time);
    if (!class)
        return;
    gain(process, class, 1, record->time);
    heap_blocks_put(process, heap_blocks_make_place(process, address), class);
    map_put(&process->survival.young_blocks, address, class);
}

// The first event of a pattern in this run. Its class holds nothing yet, so it needs a pin.
static void begin_sum(struct link_ring *ring, uint32_t number, uint64_t time) {
    struct repeat_pattern *pattern = &ring->repeats.items[number];
    struct thread *thread = ring->slot->thread;
    ARRAY_PUSH(ring->summed, number);
    if (number < WIRE_FIRST_OBJECT)
        return;
    pattern->class = class_of(thread, pattern, time);
    thread->process->ledger.classes.items[pattern->class].pins++;
}

static void end_sum(struct link_ring *ring, uint32_t number, uint64_t time) {
    struct repeat_pattern *pattern = &ring->repeats.items[number];
    struct thread *thread = ring->slot->thread;
    if (number < WIRE_FIRST_OBJECT) {
        runtime_count(thread, SOURCE_DISPATCH, KIND_DISPATCH,
                      (struct trace_event){.time = time,
                                           .stack = pattern->stack,
                                           .count = pattern->count,
                                           .label = pattern->label,
                                           .detail = pattern->detail});
    } else {
        gain(thread->process, pattern->class, pattern->count, time);
        thread->process->ledger.classes.items[pattern->class].pins--;
    }
    pattern->count = 0;
}

bool repeat_records_play(struct link_ring *ring) {
    struct thread *thread = ring->slot->thread;
    if (!thread || !ring->repeats.count)
        return false;
    uint64_t time = record_clock_time(&thread->process->recording->clock, ring->stamp);
    uint64_t offset = ring->tail & (ring->size - 1), available = ring->head - ring->tail;
    const volatile uint64_t *words = (const uint64_t *)(ring->data + offset);
    size_t count = (available < ring->size - offset ? available : ring->size - offset) / 8;
    count = count < LONGEST_RUN ? count : LONGEST_RUN;

    struct tracked_classes *tracked = &ring->slot->tracked;
    ARRAY_RESERVE(tracked->classes, tracked->classes.count + count);
    ledger_index *next = tracked->classes.items + tracked->classes.count;
    struct repeat_pattern *patterns = ring->repeats.items;
    size_t played = 0;
    for (uint64_t word; played < count && (uint16_t)(word = words[played]) == RECORD_REPEAT;
         played++) {
        uint32_t number = (word >> 16) % WIRE_REPEAT_COUNT;
        if (__builtin_expect(!patterns[number].count++, 0))
            begin_sum(ring, number, time);
        *next = patterns[number].class;
        next += number >= WIRE_FIRST_OBJECT;
    }
    tracked->classes.count = (size_t)(next - tracked->classes.items);
    ring->tail += played * sizeof *words;

    process_seen_at(thread->process, time);
    ARRAY_EACH (number, ring->summed)
        end_sum(ring, *number, time);
    ring->summed.count = 0;
    return played;
}
