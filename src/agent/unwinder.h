// The general unwinder, applied to the running process. Safe in a signal handler, provided that the
// handler has an unwinder of its own.
#pragma once

#include "agent/stack_bounds.h"
#include "unwind/walk.h"
#include "wire/wire.h"

enum {
    UNWINDER_CACHED_ROWS = 1024
};

struct cached_row {
    uint64_t address;
    uint32_t generation;
    struct cfi_row row;
};

// Zeroed memory is a new unwinder.
struct unwinder {
    struct unwind_access access;
    uint64_t low, high; // what is known to be readable
    uint64_t probed_page;
    uint64_t frames[WIRE_MAX_FRAMES];
    struct cached_row rows[UNWINDER_CACHED_ROWS];
};

// Fills unwinder->frames as the wire wants them, and returns their number.
size_t unwinder_run(struct unwinder *unwinder, struct stack_bounds *bounds,
                    const struct unwind_registers *registers);

enum row_search {
    ROW_FOUND,
    ROW_FOR_NOW, // found, but its code may be replaced
    ROW_MISSING,
    ROW_OUTSIDE_MODULES, // and outside the objects of code_objects.h
};

enum row_search unwinder_find_row(uint64_t address, struct cfi_row *row);

// Rises whenever code is unloaded. What was learnt about an address holds for one generation.
extern _Atomic uint32_t unwinder_generation;

// Whether the process may have those of unwind/trampoline.h, which never move.
extern _Atomic bool unwinder_expects_trampolines;

// Whether it has Go's code, which leaves a goroutine's stack for the thread's to call C.
extern _Atomic bool unwinder_expects_go;
