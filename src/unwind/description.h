// One function's entry in .eh_frame (an FDE), joined with the common entry (CIE) that it refers
// to.
#pragma once

#include "unwind/cfi.h"
#include "unwind/cursor.h"

struct description {
    uint64_t start, size;
    uint64_t code_alignment, data_alignment;
    uint64_t exception_table; // or 0
    bool is_signal_frame;
    struct cursor common_program, program;
};

bool description_find(const struct cfi_table *table, uint64_t address, struct description *found);

// Reads a pointer in one of DWARF's encodings (DW_EH_PE_*), from the table's bytes.
uint64_t description_pointer(const struct cfi_table *table, struct cursor *cursor,
                             unsigned encoding);
