// Assembles the code of one patch: a relay to the hook, which may be too far for the jump at the
// entry, and the trampoline, which does what the displaced instructions did and then goes on.
#pragma once

#include "agent/patch.h"
#include "agent/patch_decode.h"

enum {
    // The relay takes 22 bytes, endbr64 4, two widened jumps 12, the last instruction 15 and 14
    // more if it is a call, and the jump back 5.
    PATCH_CODE_LIMIT = 72,
    PATCH_ALIAS_LIMIT = PATCH_JUMP_SIZE + 3,
};

struct patch_code {
    uint64_t address; // where the bytes will run; the relay comes first
    uint64_t trampoline;
    uint8_t bytes[PATCH_CODE_LIMIT];
    size_t size;
    struct patch_alias aliases[PATCH_ALIAS_LIMIT];
    size_t alias_count;
};

// `address` must be within 2 GB of the function and of the targets of its displaced instructions.
void patch_relocate(const struct patch_plan *plan, uint64_t hook, uint64_t address,
                    struct patch_code *code);
