// The file and line of an address.
//
// libdw would store and sort every row of a unit, and Julia's system image has millions. This runs
// a unit's line program once, keeps its state at intervals, and runs a short stretch again for each
// address.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "symbols/elf_file.h"
#include "symbols/line_header.h"

#include <elfutils/libdw.h>

struct dwarf_lines {
    struct line_sections sections;
    struct map tables; // by unit
    struct arena arena;
};

struct dwarf_line {
    const char *path; // empty if unknown; lasts until dwarf_lines_clear
    uint32_t number;
};

void dwarf_lines_load(struct dwarf_lines *lines, const struct elf_file *file);
struct dwarf_line dwarf_lines_find(struct dwarf_lines *lines, Dwarf_Die *unit, uint64_t address);
void dwarf_lines_clear(struct dwarf_lines *lines);

// The path of a file by its number in the unit, or "".
const char *dwarf_lines_path(struct dwarf_lines *lines, Dwarf_Die *unit, uint64_t file);
