// Places in generated code, and how often each has run.
//
// The code adds to counters of its thread, which lie in shared memory. The recorder reads them
// there, so a count costs no record and a killed program loses none.
#pragma once

#include "wire/records.h"
#include "wire/wire.h"

enum site_type {
    SITE_DYNAMIC_CALL, // is reported once, and has no counter
    SITE_FUNCTION,
    SITE_CONVERSION,
    SITE_TYPE_COUNT
};

enum {
    WIRE_MAX_SITE_FRAMES = 100,
    WIRE_SITE_COUNTERS = 65536,
    WIRE_COUNTER_BLOCK_SIZE = WIRE_SITE_COUNTERS * sizeof(uint64_t),
};

// Blocks of counters take the place of the rings in a slot that no thread has.
static inline size_t wire_counter_blocks(size_t slot) {
    return (wire_slot_size(slot) - WIRE_PAGE) / WIRE_COUNTER_BLOCK_SIZE;
}

static inline size_t wire_counter_block_offset(size_t block) {
    return WIRE_PAGE + block * WIRE_COUNTER_BLOCK_SIZE;
}
