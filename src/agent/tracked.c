#include "agent/tracked.h"

#include "agent/channel.h"
#include "agent/names.h"
#include "agent/state.h"

enum {
    FIRST_CAPACITY = 1 << 14,
    OBJECTS_PER_RECORD = 1 << 17,
    PREFETCH_DISTANCE = 32,
};

bool tracked_define(struct thread *thread, uint32_t number, uint64_t key, const char *type,
                    size_t requested, size_t allocated) {
    uint64_t fields[] = {number,
                         type ? names_number(thread, type, WIRE_NO_NAME) : WIRE_NAME_TO_COME,
                         requested, allocated};
    bool is_sent =
        thread_write_with_stack(thread, RECORD_OBJECT_PATTERN, agent_stamp_after(), fields, 4);
    if (is_sent)
        thread->repeats.keys[number] = key;
    return is_sent;
}

bool tracked_grow(struct tracked_list *list) {
    size_t size = list->capacity * sizeof *list->addresses;
    size_t larger = size ? 2 * size : FIRST_CAPACITY * sizeof *list->addresses;
    long moved = size ? SYSTEM_CALL(SYS_mremap, list->addresses, size, larger, MREMAP_MAYMOVE)
                      : (long)system_allocate(larger);
    if (moved <= 0) {
        agent_process.header->lost_records++;
        return false;
    }
    list->addresses = (uintptr_t *)moved;
    list->capacity = larger / sizeof *list->addresses;
    return true;
}

void tracked_set_type(struct thread *thread, struct thread *owner, uint32_t number,
                      const char *type, uintptr_t address) {
    struct tracked_list *list = &owner->tracked;
    uint64_t fields[] = {owner->slot, names_number(thread, type, WIRE_NO_NAME)};
    if (tracked_has_room(list) &&
        ring_write_at(&thread->events, RECORD_OBJECT_TYPE, 0, agent_stamp_after(), fields, 2))
        list->addresses[list->count++] = address;
    else
        owner->repeats.keys[number] = 0;
}

struct sweep {
    struct tracked_list *list;
    wick_fate (*fate_of)(uintptr_t address);
    size_t next, kept;
};

// Drops the dead among the next objects, and returns a bit for each that lives.
static uint64_t sweep_word(struct sweep *sweep, size_t count) {
    struct tracked_list *list = sweep->list;
    uint64_t living = 0;
    for (size_t bit = 0; bit < count; bit++, sweep->next++) {
        uintptr_t address = list->addresses[sweep->next];
        if (sweep->next + PREFETCH_DISTANCE < list->count)
            __builtin_prefetch((const char *)list->addresses[sweep->next + PREFETCH_DISTANCE] - 1);
        wick_fate fate = sweep->fate_of(address);
        if (fate == WICK_DEAD)
            continue;
        living |= 1UL << bit;
        list->settled += fate == WICK_SETTLED && list->settled == sweep->kept;
        list->addresses[sweep->kept++] = address;
    }
    return living;
}

static bool sweep_list(struct ring *ring, size_t slot, struct sweep sweep) {
    struct tracked_list *list = sweep.list;
    while (sweep.next < list->count) {
        size_t left = list->count - sweep.next;
        size_t count = left < OBJECTS_PER_RECORD ? left : OBJECTS_PER_RECORD;
        struct wire_record *record = ring_reserve(ring, RECORD_SWEEP, 3 + (count + 63) / 64,
                                                  (uint32_t)slot, agent_stamp_after());
        if (!record)
            return false;
        uint64_t *word = record->words;
        *word++ = sweep.next;
        *word++ = sweep.kept;
        *word++ = count;
        for (size_t done = 0; done < count; done += 64)
            *word++ = sweep_word(&sweep, count - done < 64 ? count - done : 64);
        ring_publish(ring);
    }
    list->count = sweep.kept;
    return true;
}

void tracked_sweep(struct thread *thread, wick_fate (*fate_of)(uintptr_t address), bool is_full) {
    ring_write(&thread->events, RECORD_SWEEP_BEGIN, 0, NULL, 0, NULL, 0);
    for (struct thread *owner = threads_first(); owner; owner = owner->next) {
        struct tracked_list *list = &owner->tracked;
        if (is_full)
            list->settled = 0;
        if (!list->is_out_of_step &&
            !sweep_list(&thread->events, owner->slot,
                        (struct sweep){list, fate_of, list->settled, list->settled})) {
            list->is_out_of_step = true;
            CHANNEL_NOTE(WIRE_OBJECTS, "a collection was lost, so dead objects show as live");
        }
        if (list->is_out_of_step)
            list->count = 0;
        // What it allocates next must come after these frees.
        repeats_interrupt(&owner->repeats);
    }
}
