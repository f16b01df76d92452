// Finds the compilation unit of an address, reading as few units as possible.
#pragma once

#include "base/map.h"
#include "symbols/elf_file.h"
#include "symbols/ranges.h"

#include <elfutils/libdw.h>

struct dwarf_units {
    Dwarf *dwarf;
    range_table ranges; // of the offsets of unit headers
    struct map listed;  // the offsets that .debug_aranges mentions
    bool is_complete;
};

void dwarf_units_load(struct dwarf_units *units, Dwarf *dwarf, const struct elf_file *file);
bool dwarf_units_find(struct dwarf_units *units, uint64_t address, Dwarf_Die *unit);
void dwarf_units_clear(struct dwarf_units *units);

// Linkers leave the debug data of discarded code at address 0 or 1, where it can overlap real code.
static inline bool dwarf_is_discarded(uint64_t start) {
    return start <= 1;
}

// Adds the addresses of a unit, function or inlined call, and returns whether it has any.
bool dwarf_add_code_ranges(range_table *table, Dwarf_Die *die, uint64_t value);
