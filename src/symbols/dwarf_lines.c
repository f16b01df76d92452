#include "symbols/dwarf_lines.h"

#include "symbols/dwarf_units.h"
#include "symbols/source_path.h"

#include <dwarf.h>

enum {
    STRETCH_SIZE = 512, // in bytes of the program
    LAST_OPCODE = 255,
};

struct row {
    const uint8_t *next; // the rest of the program
    uint64_t address;
    uint32_t file, line;
};

struct table {
    struct line_header header;
    const char **paths;       // by file, made when first needed
    ARRAY(struct row) starts; // of stretches
    range_table stretches;
};

enum outcome {
    NO_ROW,
    ROW,
    END_OF_SEQUENCE,
};

static enum outcome run_extended(struct cursor *program, struct row *row) {
    struct cursor operation = cursor_take(program, cursor_uleb128(program));
    uint64_t opcode = cursor_unsigned(&operation, 1);
    if (opcode == DW_LNE_set_address)
        row->address = cursor_unsigned(&operation, sizeof row->address);
    return opcode == DW_LNE_end_sequence ? END_OF_SEQUENCE : NO_ROW;
}

__attribute__((always_inline)) static inline enum outcome
run_operation(const struct line_header *header, struct cursor *program, struct row *row) {
    unsigned opcode = *program->next++;
    if (opcode >= header->opcode_base) {
        unsigned both = opcode - header->opcode_base;
        row->address += (uint64_t)(both / header->line_range) * header->address_step;
        row->line += (uint32_t)header->line_base + both % header->line_range;
        return ROW;
    }
    switch (opcode) {
    case 0:
        return run_extended(program, row);
    case DW_LNS_copy:
        return ROW;
    case DW_LNS_advance_pc:
        row->address += cursor_uleb128(program) * header->address_step;
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)cursor_sleb128(program);
        break;
    case DW_LNS_set_file:
        row->file = (uint32_t)cursor_uleb128(program);
        break;
    case DW_LNS_const_add_pc:
        row->address += (uint64_t)((LAST_OPCODE - header->opcode_base) / header->line_range) *
                        header->address_step;
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += cursor_unsigned(program, 2);
        break;
    default:
        for (unsigned left = header->operand_counts.next[opcode - 1]; left; left--)
            cursor_uleb128(program);
    }
    return NO_ROW;
}

// Moves on to the first row at or past `place` in the program, or to the end of the sequence, which
// is where no code is. NO_ROW if the program ends first.
static enum outcome advance(const struct line_header *header, struct row *row,
                            const uint8_t *place) {
    struct cursor program = {row->next, header->program.end, false};
    struct row moved = *row;
    while (cursor_has_more(&program)) {
        enum outcome outcome = run_operation(header, &program, &moved);
        if (outcome == END_OF_SEQUENCE || (outcome == ROW && program.next >= place)) {
            moved.next = program.next;
            *row = moved;
            return outcome;
        }
    }
    return NO_ROW;
}

// Returns where the next sequence begins, or NULL.
static const uint8_t *index_sequence(struct table *table, const uint8_t *first) {
    const struct line_header *header = &table->header;
    struct row row = {.next = first, .file = 1, .line = 1};
    enum outcome outcome = advance(header, &row, first);
    bool is_discarded = dwarf_is_discarded(row.address);
    while (outcome == ROW) {
        struct row start = row;
        outcome = advance(header, &row, row.next + STRETCH_SIZE);
        if (is_discarded || row.address <= start.address)
            continue;
        ranges_add(&table->stretches, start.address, row.address, table->starts.count);
        ARRAY_PUSH(table->starts, start);
    }
    return outcome == NO_ROW ? NULL : row.next;
}

static struct table *table_of(struct dwarf_lines *lines, Dwarf_Die *unit) {
    struct table *table = map_get_pointer(&lines->tables, (uint64_t)unit->addr);
    if (table)
        return table;
    table = allocate_zeroed(1, sizeof *table);
    map_put(&lines->tables, (uint64_t)unit->addr, (uint64_t)table);
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) ||
        !line_header_read(&table->header, &lines->sections, offset))
        line_header_clear(&table->header);
    table->paths = allocate_zeroed(table->header.files.count + 1, sizeof *table->paths);
    for (const uint8_t *next = table->header.program.next; next;)
        next = index_sequence(table, next);
    ranges_sort(&table->stretches);
    return table;
}

static const char *make_path(struct dwarf_lines *lines, Dwarf_Die *unit,
                             const struct line_header *header, struct line_file file) {
    const char *directory = file.name[0] != '/' && file.directory < header->directories.count
                                ? header->directories.items[file.directory].name
                                : NULL;
    char *joined = directory && *directory ? allocate_format("%s/%s", directory, file.name) : NULL;
    Dwarf_Attribute base;
    const char *path =
        source_path(&lines->arena, dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &base)),
                    joined ? joined : file.name);
    free(joined);
    return path;
}

const char *dwarf_lines_path(struct dwarf_lines *lines, Dwarf_Die *unit, uint64_t file) {
    struct table *table = table_of(lines, unit);
    const struct line_header *header = &table->header;
    if (file >= header->files.count || !header->files.items[file].name)
        return "";
    if (!table->paths[file])
        table->paths[file] = make_path(lines, unit, header, header->files.items[file]);
    return table->paths[file];
}

struct dwarf_line dwarf_lines_find(struct dwarf_lines *lines, Dwarf_Die *unit, uint64_t address) {
    const struct table *table = table_of(lines, unit);
    const struct range *stretch = ranges_find(&table->stretches, address);
    if (!stretch)
        return (struct dwarf_line){.path = ""};
    struct row found = table->starts.items[stretch->value], row = found;
    while (advance(&table->header, &row, row.next) == ROW && row.address <= address)
        found = row;
    return (struct dwarf_line){dwarf_lines_path(lines, unit, found.file), found.line};
}

static struct cursor section_named(const struct elf_file *file, const char *name) {
    struct elf_section section;
    return elf_file_find_section(file, name, &section)
               ? cursor_at(elf_file_section_bytes(file, &section), section.header.sh_size, 0)
               : cursor_at((const uint8_t *)"", 0, 0);
}

void dwarf_lines_load(struct dwarf_lines *lines, const struct elf_file *file) {
    *lines = (struct dwarf_lines){.sections = {section_named(file, ".debug_line"),
                                               section_named(file, ".debug_str"),
                                               section_named(file, ".debug_line_str")}};
}

void dwarf_lines_clear(struct dwarf_lines *lines) {
    MAP_EACH (entry, lines->tables) {
        struct table *table = (struct table *)entry->value;
        line_header_clear(&table->header);
        free(table->paths);
        free(table->starts.items);
        free(table->stretches.items);
        free(table);
    }
    map_clear(&lines->tables);
    arena_clear(&lines->arena);
}
