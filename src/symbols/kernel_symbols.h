// The kernel's functions, from a file in the form of /proc/kallsyms.
#pragma once

#include "symbols/mapping.h"

// A zeroed one is empty.
struct kernel_symbols {
    struct mapping block; // holds no pointer, so that it can be cached
    const struct kernel_symbol *items;
    size_t count;
};

// Leaves the table empty if the file is unreadable or hides its addresses.
void kernel_symbols_load(struct kernel_symbols *symbols, const char *path);
const char *kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address);
void kernel_symbols_clear(struct kernel_symbols *symbols);

// Any thread may call the rest, which are about the running kernel. Its file is slow to read, so
// the functions that cannot change until the next boot are cached.

// Whether addresses get names. It does the reading that the next function needs.
bool kernel_symbols_prepare(void);

// NULL for modules and generated code too.
const char *kernel_symbols_built_in(uint64_t address);

// The first address outside those has the file read.
const char *kernel_symbols_name(uint64_t address);
