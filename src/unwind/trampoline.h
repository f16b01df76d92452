// The trampolines through which Python calls each function, so that a native stack shows it. Up to
// 3.12 nothing describes their frames, and most builds give them no frame pointer.
#pragma once

#include "unwind/cfi.h"

enum {
    TRAMPOLINE_MAX_SIZE = 16
};

// For a reader of a perf map, who has only the size: each form has its own.
bool trampoline_row_by_size(uint64_t size, uint64_t offset, struct cfi_row *row);

// For one who can read the code. The bytes from `low` up to `high` must be readable.
bool trampoline_row_by_code(const uint8_t *address, const uint8_t *low, const uint8_t *high,
                            struct cfi_row *row);
