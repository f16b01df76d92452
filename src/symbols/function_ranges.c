#include "symbols/function_ranges.h"

#include "symbols/instruction_walk.h"

// A symbol's size holds if it has one, since .eh_frame may be missing or cover several functions.
static bool find_bounds(const struct symbol_table *symbols, uint64_t address,
                        struct code_extent *bounds) {
    const struct range *range = ranges_find(&symbols->ranges, address);
    const struct cfi_table *cfi = image_cfi(symbols->image);
    if (range)
        *bounds = (struct code_extent){.address = range->start, .size = range->end - range->start};
    return range || (cfi && cfi_function_range(cfi, address, &bounds->address, &bounds->size));
}

bool function_ranges_add(const struct image *image, uint64_t start, uint64_t size,
                         struct function_code *code) {
    const uint8_t *bytes = image_bytes_at(image, start, size);
    if (!bytes || !size || size > CODE_MOST_BYTES - code->bytes.count || start + size < start ||
        code->ranges.count == CODE_MOST_RANGES)
        return false;
    ARRAY_EACH (other, code->ranges)
        if (other->address < start + size && start < other->address + other->size)
            return false;
    function_code_add_range(code, start, bytes, size);
    return true;
}

static const char *symbol_at(const struct symbol_table *symbols, uint64_t address) {
    const struct symbol *symbol = symbol_table_find(symbols, address);
    return symbol ? symbol->text : "";
}

static void add_parts_in_dwarf(const struct namer_tables *tables, struct function_code *code) {
    Dwarf_Die *function = debug_info_function_die(tables->debug_info, code->ranges.items->address);
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; function && code->ranges.count < CODE_MOST_RANGES &&
                             (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;)
        if (symbol_is_cold_part(symbol_at(tables->symbols, start)))
            function_ranges_add(tables->symbols->image, start, end - start, code);
}

// Only its own function jumps into a cold part. The name would not do: static functions share them.
static void add_parts_jumped_to(const struct symbol_table *symbols, struct function_code *code) {
    struct code_extent part;
    for (struct instruction_walk walk = {.code = code}; instruction_walk_next(&walk);)
        if (walk.reference == REFERS_BY_JUMP && !function_code_range_at(code, walk.target) &&
            symbol_is_cold_part(symbol_at(symbols, walk.target)) &&
            find_bounds(symbols, walk.target, &part))
            function_ranges_add(symbols->image, part.address, part.size, code);
}

static bool add_function(const struct namer_tables *tables, uint64_t address,
                         struct function_code *code) {
    struct code_extent bounds;
    if (!find_bounds(tables->symbols, address, &bounds) ||
        !function_ranges_add(tables->symbols->image, bounds.address, bounds.size, code))
        return false;
    if (tables->debug_info)
        add_parts_in_dwarf(tables, code);
    add_parts_jumped_to(tables->symbols, code);
    return true;
}

static bool add_owner(const struct namer_tables *tables, const char *cold_symbol, uint64_t address,
                      struct function_code *code) {
    size_t length = (size_t)(strstr(cold_symbol, ".cold") - cold_symbol);
    size_t tries = 0;
    ARRAY_EACH (range, tables->symbols->ranges) {
        const char *text = tables->symbols->symbols.items[range->value].text;
        if (strncmp(text, cold_symbol, length) != 0 || text[length])
            continue;
        if (add_function(tables, range->start, code) && function_code_range_at(code, address))
            return true;
        function_code_clear(code);
        if (++tries == CODE_MOST_RANGES)
            break;
    }
    return false;
}

bool function_ranges_find(const struct namer_tables *tables, uint64_t address,
                          struct function_code *code) {
    const char *symbol = symbol_at(tables->symbols, address);
    return (symbol_is_cold_part(symbol) && add_owner(tables, symbol, address, code)) ||
           add_function(tables, address, code);
}
