// The counting copy of a function (relocate/counting_copy.h), in the form that the agent installs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum copy_fixup_type {
    COPY_FIXUP_MODULE,       // 32 bits, relative, that lead from the copy into the module
    COPY_FIXUP_READY_OFFSET, // 32 bits
    COPY_FIXUP_ATTACH,       // 64 bits
};

struct copy_fixup {
    uint32_t offset, type;
};

// A jump to write over the original. Those of 2 bytes lead to one of 5, which comes before them in
// the list. The function's entry comes last.
struct copy_patch {
    uint64_t address;
    uint64_t original; // what an unwinder should take `address` for
    int32_t target;    // size 5: an offset in the copy; size 2: the displacement
    uint32_t size;
};

// From `offset` up to the next alias, an unwinder that adds `depth` to the stack pointer finds the
// frame of the instruction at `original`.
struct copy_alias {
    uint64_t original;
    uint32_t offset, depth;
    uint32_t stop_counter; // of the runs that are interrupted here and have not gone on, or 0
};

struct copy_place {
    uint64_t address; // of the copy: a multiple of 64, within 2 GB of all the module that it uses
    uint64_t bias;    // of the module
    int32_t ready_offset;
    uint64_t attach;
};

// `bytes` need not be at the place yet.
static inline void copy_apply_fixup(uint8_t *bytes, struct copy_fixup fixup,
                                    const struct copy_place *place) {
    uint8_t *field = bytes + fixup.offset;
    if (fixup.type == COPY_FIXUP_ATTACH) {
        __builtin_memcpy(field, &place->attach, sizeof place->attach);
        return;
    }
    uint32_t value;
    __builtin_memcpy(&value, field, sizeof value);
    value += fixup.type == COPY_FIXUP_MODULE ? (uint32_t)(place->bias - place->address)
                                             : (uint32_t)place->ready_offset;
    __builtin_memcpy(field, &value, sizeof value);
}

// The bytes of the jump, the first one lowest.
static inline uint64_t copy_patch_bytes(const struct copy_patch *patch,
                                        const struct copy_place *place) {
    if (patch->size == 2)
        return (uint64_t)(uint8_t)patch->target << 8 | 0xeb;
    uint64_t end = place->bias + patch->address + patch->size;
    return (uint64_t)(uint32_t)(place->address + (uint64_t)patch->target - end) << 8 | 0xe9;
}
