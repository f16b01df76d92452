// The kernel's functions, from a file in the form of /proc/kallsyms.
#pragma once

#include "base/arena.h"
#include "symbols/ranges.h"

// A zeroed one is empty.
struct kernel_symbols {
    struct arena arena;
    range_table ranges; // of names; NULL for what is not code
};

// Leaves the table empty if the file is unreadable or hides its addresses.
void kernel_symbols_load(struct kernel_symbols *symbols, const char *path);
const char *kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address);
void kernel_symbols_clear(struct kernel_symbols *symbols);

// Those of the running kernel. The first call reads them, which is slow; any thread may call.
const struct kernel_symbols *kernel_symbols_running(void);
