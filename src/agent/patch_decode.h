// Decides whether a jump can be written over a function's entry, and what it would displace.
//
// Only the function's own direct branches are seen. A jump table, a cold part or another function
// that leads into its first five bytes is not, but compilers put no such target in a prologue.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PATCH_JUMP_SIZE = 5,
    PATCH_JUMP_OPCODE = 0xe9,
    PATCH_LANDING_SIZE = 4,
};

#define PATCH_LANDING "\xf3\x0f\x1e\xfa" // endbr64

enum patch_move {
    MOVE_COPY,
    MOVE_JUMP,
    MOVE_CONDITIONAL_JUMP,
    MOVE_CALL,
    MOVE_INDIRECT_CALL,
};

struct patch_instruction {
    uint64_t address;
    uint64_t target; // of a direct branch or a RIP-relative operand, or 0
    enum patch_move move;
    uint8_t size;
    uint8_t displacement_offset; // of a RIP-relative operand, or 0
    uint8_t modrm_offset;
    uint8_t condition;
};

struct patch_plan {
    uint64_t entry;
    uint64_t site;   // where the jump goes
    uint64_t resume; // what follows the displaced instructions, or 0 if they do not fall through
    struct patch_instruction displaced[PATCH_JUMP_SIZE];
    size_t count;
    uint32_t tag;  // for the hook, or 0
    bool is_probe; // the hook is called, and returns to the trampoline
};

// The entry, or what follows its endbr64, which has to stay for indirect calls to land on.
uint64_t patch_site(uint64_t entry, size_t size);

// Returns NULL, or the reason why the function cannot be patched.
const char *patch_decode(uint64_t entry, size_t size, struct patch_plan *plan);

// The same for the nop of a USDT probe, in the function at `start`.
const char *patch_decode_probe(uint64_t start, size_t size, uint64_t site, struct patch_plan *plan);
