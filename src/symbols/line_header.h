// The start of a unit's part of .debug_line: how its program is encoded, and its files.
#pragma once

#include "base/array.h"
#include "unwind/cursor.h"

struct line_sections {
    struct cursor lines, strings, line_strings;
};

struct line_file {
    const char *name; // in the sections; NULL if unknown
    uint64_t directory;
};

typedef ARRAY(struct line_file) line_file_array;

struct line_header {
    struct cursor program, operand_counts;
    uint8_t address_step, line_range, opcode_base;
    int line_base;
    // By the numbers that the debug data uses. Before DWARF 5 the first of each has no name.
    line_file_array directories, files;
};

// False if it is damaged or of an unknown version. Clear it either way.
bool line_header_read(struct line_header *header, const struct line_sections *sections,
                      uint64_t offset);
void line_header_clear(struct line_header *header);
