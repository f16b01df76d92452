// Walks a stack with every register and every kind of rule, so that it can start at any
// instruction and pass through signal handlers and realigned frames. Where there is no table it
// follows frame pointers.
#pragma once

#include "unwind/cfi.h"

struct unwind_registers {
    uint64_t values[CFI_REGISTER_COUNT];
};

// How the walk sees the process: live in the agent, and through a copy of the stack in the
// recorder.
struct unwind_access {
    bool (*read)(struct unwind_access *access, uint64_t address, uint64_t *value);
    // NULL if no table covers the address. Valid until the next call.
    const struct cfi_row *(*find_row)(struct unwind_access *access, uint64_t address);
    // Optional. Where the agent has put its own code in place of the program's, or of a return
    // address, gives the address that it stands for. Gives any other address back.
    uint64_t (*find_original)(struct unwind_access *access, uint64_t address);
    // Optional. Where the code is a copy of the program's, sets the registers to what they would be
    // just before an instruction of the original, and returns true.
    bool (*leave_copy)(struct unwind_access *access, bool was_interrupted,
                       struct unwind_registers *registers);
    bool crosses_stacks; // a frame pointer may lead to another stack, at a lower address
};

struct unwind_result {
    size_t count;
    bool is_whole; // it reached the thread's first function
};

// Whether the frame's table says that it has no caller.
bool unwind_is_root(struct unwind_access *access, uint64_t frame);

// Fills `frames`, innermost first, with an address inside each frame's current instruction.
struct unwind_result unwind_walk(struct unwind_access *access, struct unwind_registers registers,
                                 uint64_t *frames, size_t capacity);
