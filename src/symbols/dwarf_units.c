#include "symbols/dwarf_units.h"

// The 32-bit form for 8-byte addresses, padded to the size of a pair. Units with any other are
// found as those without an entry are. libdw's own reader would load every unit's header.
struct __attribute__((packed)) aranges_header {
    uint32_t length;
    uint16_t version;
    uint32_t unit;
    uint8_t address_size, segment_size;
    uint32_t padding;
};

struct __attribute__((packed)) aranges_pair {
    uint64_t start, size;
};

static bool add_code_range(range_table *table, uint64_t start, uint64_t end, uint64_t value) {
    if (dwarf_is_discarded(start) || end <= start)
        return false;
    ranges_add(table, start, end, value);
    return true;
}

bool dwarf_add_code_ranges(range_table *table, Dwarf_Die *die, uint64_t value) {
    bool added = false;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        added |= add_code_range(table, start, end, value);
    return added;
}

static void read_aranges(struct dwarf_units *units, const uint8_t *data, size_t size) {
    while (size >= sizeof(struct aranges_header)) {
        const struct aranges_header *header = (const struct aranges_header *)data;
        size_t length = sizeof header->length + header->length;
        if (length > size || length < sizeof *header || header->version != 2 ||
            header->address_size != sizeof(uint64_t) || header->segment_size)
            return;
        const struct aranges_pair *pair = (const struct aranges_pair *)(header + 1);
        for (size_t left = (length - sizeof *header) / sizeof *pair; left; left--, pair++)
            add_code_range(&units->ranges, pair->start, pair->start + pair->size, header->unit);
        map_put(&units->listed, header->unit, true);
        data += length;
        size -= length;
    }
}

void dwarf_units_load(struct dwarf_units *units, Dwarf *dwarf, const struct elf_file *file) {
    *units = (struct dwarf_units){.dwarf = dwarf};
    struct elf_section section;
    if (elf_file_find_section(file, ".debug_aranges", &section))
        read_aranges(units, elf_file_section_bytes(file, &section), section.header.sh_size);
    ranges_sort(&units->ranges);
}

// Gives the next unit's offset too. With `unit` NULL only the header is read.
static bool read_unit(Dwarf *dwarf, Dwarf_Off offset, Dwarf_Off *next, Dwarf_Die *unit) {
    size_t header_size;
    if (dwarf_nextcu(dwarf, offset, next, &header_size, NULL, NULL, NULL) || *next <= offset)
        return false;
    return !unit || dwarf_offdie(dwarf, offset + header_size, unit);
}

// clang writes no .debug_aranges, and its objects may be linked with gcc's, which do.
static void add_unlisted_units(struct dwarf_units *units) {
    Dwarf_Off next;
    for (Dwarf_Off offset = 0; read_unit(units->dwarf, offset, &next, NULL); offset = next) {
        Dwarf_Die unit;
        if (!map_get(&units->listed, offset) && read_unit(units->dwarf, offset, &next, &unit))
            dwarf_add_code_ranges(&units->ranges, &unit, offset);
    }
    ranges_sort(&units->ranges);
    units->is_complete = true;
}

// Several units may claim an inline function, of which the linker kept the first copy.
static const struct range *first_claim(const range_table *table, uint64_t address) {
    const struct range *first = ranges_find(table, address);
    for (const struct range *range = first; range && range->start == first->start;
         range = ranges_find_next(range, address))
        if (range->value < first->value)
            first = range;
    return first;
}

bool dwarf_units_find(struct dwarf_units *units, uint64_t address, Dwarf_Die *unit) {
    if (!units->is_complete && !ranges_find(&units->ranges, address))
        add_unlisted_units(units);
    const struct range *range = first_claim(&units->ranges, address);
    Dwarf_Off next;
    return range && read_unit(units->dwarf, range->value, &next, unit);
}

void dwarf_units_clear(struct dwarf_units *units) {
    free(units->ranges.items);
    map_clear(&units->listed);
}
