#include "agent/repeats.h"

#include "agent/state.h"

enum {
    // In stamps, of which a nanosecond has between one and five.
    STAMPS_BETWEEN_READINGS = 1 << 15,
    STAMPS_BETWEEN_RECORDS = 1 << 19,
    LONGEST_STRIDE = 64,
};

void repeats_read_clock(struct repeats *repeats, struct ring *ring) {
    uint64_t stamp = agent_stamp_after();
    if (!repeats->stride || stamp - repeats->read_stamp > STAMPS_BETWEEN_READINGS)
        repeats->stride = 1;
    else if (repeats->stride < LONGEST_STRIDE)
        repeats->stride *= 2;
    repeats->credit = repeats->stride;
    repeats->read_stamp = stamp;
    repeats->tail = ring->shared->tail;
    if (stamp - repeats->sent_stamp > STAMPS_BETWEEN_RECORDS) {
        repeats->sent_stamp = stamp;
        ring_write_quick(ring, RECORD_QUICK_TIME, 0, stamp);
    }
}
