// Unwind rules from .gopclntab, which Go 1.18 and later write in place of .eh_frame. Go's own
// runtime walks stacks by it, so a stripped program has it too.
#pragma once

#include "unwind/cfi.h"

// Borrows its bytes. A zeroed one covers no code.
struct go_table {
    const uint8_t *data;
    size_t size;
    uint64_t function_count, functions, values; // the last two are offsets
    uint64_t code;                              // the address that functions are relative to
    unsigned flags_offset;                      // in a function's record
};

// Leaves the table alone if the bytes are none that it knows. `code` is the start of Go's own code,
// or zero if that is not known; older tables say it themselves.
void go_table_open(struct go_table *table, const uint8_t *data, size_t size, uint64_t code);

// A function that moves to another stack has no row, since its caller's frame is not on this one.
bool go_table_find_row(const struct go_table *table, uint64_t address, struct cfi_row *row);
