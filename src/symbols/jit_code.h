// Which generated function was where, and when, in one process. Nothing is forgotten, so the files
// that list the code can be read ahead of the samples, or behind them.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

#include <stdbool.h>

enum {
    JIT_MAX_CODE_SIZE = 256 << 20,
    JIT_MAX_NAME = 4096,
};

// Part of a jitdump, which is read when it is first needed.
struct jit_part {
    uint64_t offset;
    uint32_t size;
    uint8_t *bytes;
};

struct jit_function {
    const char *name; // as the runtime wrote it
    uint64_t size;
    int descriptor; // of the file that has its parts; borrowed
    struct jit_part machine_code, lines, inlining, unwind_table;
};

struct jit_placement {
    uint64_t start, end, time;
    uint32_t function;    // zero where code was taken away
    bool has_replaced;    // other code
    uint64_t last_use;    // the latest time for which it was found
    struct map locations; // for the caller
    void *kept;           // likewise
};

struct jit_link {
    uint32_t placement, next;
};

// A zeroed one is empty. Pointers into it last until something is added.
struct jit_code {
    ARRAY(struct jit_function) functions;
    ARRAY(struct jit_placement) placements;
    ARRAY(struct jit_link) links;
    struct map granules; // the newest link of each
    struct arena names;
    ARRAY(uint64_t) replacements; // the times at which an address changed its meaning
    bool was_late;                // code was found for a time at which it had been replaced
    bool is_full;                 // and takes no more
};

void jit_code_clear(struct jit_code *code);

// Copies the name, which is `length` bytes. Returns the function's number, or zero if full.
uint32_t jit_code_add(struct jit_code *code, struct jit_function function, size_t length);

// From `time` on the range is the function's. False if it is empty, too large or not in user space.
bool jit_code_place(struct jit_code *code, uint64_t start, uint64_t size, uint32_t function,
                    uint64_t time);

// The placement that was made last of those that touch the range, or NULL.
const struct jit_placement *jit_code_overlap(const struct jit_code *code, uint64_t start,
                                             uint64_t size);

// The code at that time. Where there was none it is the next to come there, since a runtime may
// report code that is running already. NULL if there is none of either.
struct jit_placement *jit_code_find(struct jit_code *code, uint64_t address, uint64_t time);

// Its bytes, with a NUL after them; NULL if it is empty or the file no longer has it.
const uint8_t *jit_part_read(const struct jit_function *function, struct jit_part *part);
