// Decodes one instruction into what the copy needs to know of it.
#pragma once

#include "relocate/flow.h"

enum {
    FLAGS_COUNTED = 0x8d4, // those that `inc` changes: overflow, sign, zero, adjust, parity
    FLAGS_CARRY = 1,
    FLAGS_ALL = FLAGS_COUNTED | FLAGS_CARRY,
    FLAGS_UNSURE = 0x8000, // stands for them all, where no reader is known but one may exist
};

// Returns NULL, or why a function with this instruction cannot be copied. Even then the size is
// set, unless the bytes are no instruction.
const char *step_decode(const uint8_t *bytes, size_t available, uint64_t address,
                        struct step *step);
