// One function's entry in .eh_frame (an FDE), joined with the common entry (CIE) that it refers
// to. Private to this folder.
#pragma once

#include "unwind/cfi.h"
#include "unwind/cursor.h"

struct description {
    uint64_t start, size;
    uint64_t code_alignment, data_alignment;
    bool is_signal_frame;
    struct cursor common_program, program;
};

bool description_find(const struct cfi_table *table, uint64_t address, struct description *found);
