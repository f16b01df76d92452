// The writing end of a ring. One thread writes it, never from two places at once.
#pragma once

#include "wire/records.h"
#include "wire/wire.h"

struct ring {
    struct wire_ring *shared;
    char *data;
    uint64_t size;
    uint64_t head;
    uint64_t limit;      // up to here there is room, without a wrap
    uint64_t stuck_tail; // one more than the tail at which waiting was last given up
};

bool ring_make_room(struct ring *ring, size_t size);

// Wakes the recorder, and waits until it has played all that is published. False if it did not.
bool ring_wait_until_played(struct ring *ring);

static inline bool ring_has_room(const struct ring *ring, size_t size) {
    return __builtin_expect(ring->head + size <= ring->limit, 1);
}

// Room for a record, which ring_publish then hands over. When the ring is full this waits for the
// recorder. NULL means that the record is lost, which has been counted, or that recording is over.
static inline void *ring_reserve_bytes(struct ring *ring, size_t size) {
    if (!ring_has_room(ring, size) && !ring_make_room(ring, size))
        return NULL;
    char *room = ring->data + (ring->head & (ring->size - 1));
    ring->head += size;
    // The recorder's core has these lines, and taking them back on demand would stall the program.
    __asm__("prefetchw 256(%0)" : : "r"(room));
    return room;
}

static inline struct wire_record *ring_reserve(struct ring *ring, enum record_type type,
                                               size_t word_count, uint32_t small, uint64_t stamp) {
    struct wire_record *record =
        ring_reserve_bytes(ring, sizeof *record + word_count * sizeof(uint64_t));
    if (record)
        *record = (struct wire_record){type, (uint16_t)word_count, small, stamp};
    return record;
}

static inline void ring_publish(struct ring *ring) {
    atomic_store_explicit(&ring->shared->head, ring->head, memory_order_release);
}

// Whether the address fits in a quick record.
static inline bool ring_is_quick(uint64_t address) {
    return address >> WIRE_QUICK_ADDRESS_BITS == 0;
}

static inline void ring_write_quick(struct ring *ring, unsigned type, uint64_t address,
                                    uint64_t stamp) {
    struct wire_quick_record *record = ring_reserve_bytes(ring, sizeof *record);
    if (!record)
        return;
    *record = (struct wire_quick_record){address << 16 | type, stamp};
    ring_publish(ring);
}

// False if the record was lost.
static inline bool ring_write_at(struct ring *ring, enum record_type type, uint32_t small,
                                 uint64_t stamp, const uint64_t *words, size_t word_count) {
    struct wire_record *record = ring_reserve(ring, type, word_count, small, stamp);
    if (!record)
        return false;
    for (size_t word = 0; word < word_count; word++)
        record->words[word] = words[word];
    ring_publish(ring);
    return true;
}

// Writes a record, stamped now, of some words and then `size` bytes of text.
void ring_write(struct ring *ring, enum record_type type, uint32_t small, const uint64_t *words,
                size_t word_count, const char *text, size_t size);

#define RING_WRITE(ring, type, small, ...)                         \
    ring_write(ring, type, small, (const uint64_t[]){__VA_ARGS__}, \
               sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), NULL, 0)
