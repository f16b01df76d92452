// Events that come by the hundred million: dynamic calls, and objects of a collected heap.
//
// All but the time of such an event is a pattern, which the recorder is told once. After that the
// event is one word in the ring, with no stamp: the clock would cost as much as the rest together.
// It has the time of the record before it, which is renewed often enough to stay within a tick.
#pragma once

#include "agent/ring.h"

// A zeroed one is new.
struct repeats {
    uint32_t credit, stride; // events until the clock is read again, and between two readings
    uint64_t tail;           // of the ring, at that reading
    uint64_t read_stamp, sent_stamp;
    uint64_t keys[WIRE_REPEAT_COUNT]; // a hash of each pattern that the recorder has
};

// Whether the recorder has the pattern. Either way `*number` is the one that it has or should get.
// `first` is WIRE_FIRST_DISPATCH or WIRE_FIRST_OBJECT. A key of zero is never found.
static inline bool repeats_find(const struct repeats *repeats, uint32_t first, uint64_t key,
                                uint32_t *number) {
    // Each key has two places, so that two hot patterns do not keep evicting each other.
    uint32_t place = first + key % WIRE_REPEATS_OF_KIND;
    if (__builtin_expect(repeats->keys[place] != key, 0))
        place ^=
            repeats->keys[place ^ 1] == key ||
            (repeats->keys[place] && (!repeats->keys[place ^ 1] || __builtin_ia32_rdtsc() & 64));
    *number = place;
    return key && repeats->keys[place] == key;
}

void repeats_read_clock(struct repeats *repeats, struct ring *ring);

// Makes the next event get a time of its own.
static inline void repeats_interrupt(struct repeats *repeats) {
    repeats->credit = 0;
    repeats->sent_stamp = 0;
}

// False if the event was lost.
static inline bool repeats_write(struct repeats *repeats, struct ring *ring, uint32_t number) {
    // A tail that has moved shows that the thread may have slept since it read the clock.
    if (__builtin_expect(!repeats->credit || repeats->tail != ring->shared->tail, 0))
        repeats_read_clock(repeats, ring);
    repeats->credit--;
    uint64_t *word = ring_reserve_bytes(ring, sizeof *word);
    if (!word)
        return false;
    *word = (uint64_t)number << 16 | RECORD_REPEAT;
    ring_publish(ring);
    return true;
}
