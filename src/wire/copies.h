// What --instructions adds to the protocol: the counting copies of a module's functions, and the
// memory in which they count.
//
// The agent asks with MESSAGE_COPIES, as functions.h describes. The answer's file starts with a
// wire_copies. The recorder numbers the counters, so they mean the same in every process.
#pragma once

#include "wire/copy_code.h"
#include "wire/wire.h"

// An array in the answer.
struct wire_span {
    uint32_t offset, count;
};

#define WIRE_ITEMS(type, list, span) ((type *)((const char *)(list) + (span).offset))

struct wire_copy_part {
    uint64_t address;
    struct wire_span bytes; // as the file has them
};

struct wire_copy {
    uint32_t number; // among all of the recording's
    uint32_t offset; // in the module's code
    struct wire_span bytes, parts, fixups, patches;
    bool is_installed; // the agent's
};

// All the copies lie in one mapping: the module's code.
struct wire_copies {
    uint64_t lowest, highest; // of the module's addresses that it must reach
    uint64_t code_size;
    struct wire_span copies;
    struct wire_span aliases; // by offset in the code, from 0
    struct wire_span detours; // the patches that stand for another address than their own, sorted
};

struct placed_copies {
    const struct wire_copies *list;
    uint64_t code, bias;
};

// For an offset in the module's code.
const struct copy_alias *wire_copies_alias(const struct wire_copies *list, uint64_t offset);

// If a thread is in a copy, or was interrupted on its way into one, sets its registers to what they
// would be in the original, and returns true.
bool wire_copies_leave(const struct placed_copies *placed, bool was_interrupted,
                       uint64_t *instruction, uint64_t *stack_pointer);

// Each thread gets the next block of the shared memory, past all the slots. Only the pages that it
// touches exist. No block is used twice: the recorder frees one once its thread is gone.
enum {
    WIRE_COPY_BLOCK_SIZE = 16 << 20,
    WIRE_MAX_COPY_BLOCKS = 1 << 24,
};

struct wire_copy_block {
    _Atomic uint32_t tid; // zero in the first block that is not taken yet
    _Atomic uint32_t is_retired;
    _Alignas(64) uint64_t counters[];
};

#define WIRE_COPY_COUNTERS \
    ((WIRE_COPY_BLOCK_SIZE - sizeof(struct wire_copy_block)) / sizeof(uint64_t))

static inline uint64_t wire_copy_block_offset(uint64_t block) {
    return wire_slot_offset(WIRE_MAX_SLOTS) + block * WIRE_COPY_BLOCK_SIZE;
}
