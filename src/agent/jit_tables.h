// The unwind data in the process's own jitdump, for the stacks that the agent walks.
#pragma once

#include "unwind/cfi.h"

// Maps the file, in place of any earlier one. The descriptor is not kept.
void jit_tables_follow(int descriptor);

// Reads what the JIT has added, and looks for the address. The row must not be remembered, since
// the code may be replaced. Safe in a signal handler.
bool jit_tables_find_row(uint64_t address, struct cfi_row *row);
