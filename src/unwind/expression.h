// Evaluates the DWARF expressions of unwind rules. Private to this folder.
#pragma once

#include "unwind/walk.h"

// `offset` locates the expression in row->data. `*value` is the stack's first entry, then the
// result.
bool expression_evaluate(const struct cfi_row *row, int32_t offset, struct unwind_access *access,
                         const struct unwind_registers *registers, uint64_t *value);
