// Names the stubs of the procedure linkage table, which have no symbols: a stub jumps through a
// slot, and the slot's relocation says to which function.
#pragma once

#include "base/map.h"
#include "symbols/symbol_table.h"

// A zeroed one is ready for use.
struct plt {
    bool has_sections, has_slots;
    range_table sections;
    struct map slots; // address to symbol text
};

// The symbol that the stub at `address` leads to, or NULL if there is no stub.
const char *plt_find(struct plt *plt, const struct symbol_table *symbols, uint64_t address);

// The same for a slot, through which code may also call directly.
const char *plt_find_slot(struct plt *plt, const struct symbol_table *symbols, uint64_t address);
void plt_clear(struct plt *plt);
