// Steps through a function's instructions, and gives the address that each refers to.
#pragma once

#include "trace/function_code.h"

enum reference {
    REFERS_TO_NOTHING,
    REFERS_BY_CALL,
    REFERS_BY_JUMP,
    REFERS_TO_MEMORY, // relative to rip
    REFERS_BY_VALUE,  // a constant of 64 bits, which may be an address
};

// Start it with `code` alone. A byte that is no instruction counts as one that refers to nothing.
struct instruction_walk {
    const struct function_code *code; // may gain ranges meanwhile
    size_t range, offset;

    uint64_t address, size, target;
    enum reference reference;
};

bool instruction_walk_next(struct instruction_walk *walk);
