#include "agent/ring.h"

#include "agent/channel.h"
#include "agent/state.h"

#include <string.h>

enum {
    NAP_NS = 1000 * 1000, // each nap costs the thread a switch, and the ring has work for many
    NAPS_BETWEEN_PROBES = 25,
    // About five seconds. A recorder that is stopped for longer must not stop the program with it.
    NAPS_BEFORE_LOSS = 4600,
    SHORT_NAPS_PER_NAP = 16,
};

static bool wait_for_room(struct ring *ring, uint64_t end) {
    for (unsigned naps = 1;; naps++) {
        if (!agent_is_recording())
            return false;
        if (agent_process.header->is_stopped ||
            (naps % NAPS_BETWEEN_PROBES == 0 && channel_recorder_is_gone())) {
            agent_turn_off();
            return false;
        }
        uint64_t tail = atomic_load_explicit(&ring->shared->tail, memory_order_acquire);
        if (end - tail <= ring->size)
            return true;
        if (naps > NAPS_BEFORE_LOSS || ring->stuck_tail == tail + 1) {
            ring->stuck_tail = tail + 1;
            agent_process.header->lost_records++;
            return false;
        }
        SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
        agent_process.header->waited_ns += NAP_NS;
    }
}

bool ring_wait_until_played(struct ring *ring) {
    // A round that is under way may take a message without seeing the record.
    for (unsigned naps = 0; ring->shared->tail != ring->head; naps++) {
        if (naps > NAPS_BEFORE_LOSS * SHORT_NAPS_PER_NAP)
            ring->stuck_tail = ring->shared->tail + 1;
        if (agent_process.header->is_stopped || ring->stuck_tail == ring->shared->tail + 1 ||
            (naps % SHORT_NAPS_PER_NAP == 0 && !channel_send(MESSAGE_WAKE, 0, NULL, NULL, 0)))
            return false;
        SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS / SHORT_NAPS_PER_NAP},
                    NULL);
    }
    return true;
}

bool ring_make_room(struct ring *ring, size_t size) {
    uint64_t offset = ring->head & (ring->size - 1);
    uint64_t skipped = offset + size > ring->size ? ring->size - offset : 0;
    if (!wait_for_room(ring, ring->head + skipped + size))
        return false;
    if (skipped)
        *(uint16_t *)(ring->data + offset) = RECORD_WRAP;
    ring->head += skipped;
    uint64_t wrap = (ring->head | (ring->size - 1)) + 1;
    uint64_t full = atomic_load_explicit(&ring->shared->tail, memory_order_acquire) + ring->size;
    ring->limit = wrap < full ? wrap : full;
    return true;
}

void ring_write(struct ring *ring, enum record_type type, uint32_t small, const uint64_t *words,
                size_t word_count, const char *text, size_t size) {
    size_t text_words = text ? size / sizeof *words + 1 : 0;
    struct wire_record *record =
        ring_reserve(ring, type, word_count + text_words, small, agent_stamp_after());
    if (!record)
        return;
    for (size_t word = 0; word < word_count; word++)
        record->words[word] = words[word];
    if (text) {
        record->words[word_count + text_words - 1] = 0;
        memcpy(record->words + word_count, text, size);
    }
    ring_publish(ring);
}
