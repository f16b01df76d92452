#include "symbols/functions.h"

#include "base/map.h"
#include "symbols/debug_search.h"
#include "symbols/demangle.h"
#include "symbols/image_view.h"
#include "symbols/symbol_table.h"

// At the entry of a function, the return address is on top of the stack.
static bool is_entered_by_call(const struct image *image, uint64_t address) {
    struct cfi_row row;
    if (!image_cfi(image) || !cfi_find_row(image_cfi(image), address, &row))
        return true;
    return image_function_start(image, address) == address && !row.cfa_is_expression &&
           row.cfa_register == CFI_RSP && row.cfa_offset == 8 &&
           row.places[CFI_RIP] == CFI_AT_OFFSET && row.values[CFI_RIP] == -8;
}

static uint64_t size_of(const struct image *image, const struct range *range) {
    uint64_t start, size;
    if (range->end == range->start && image_cfi(image) &&
        cfi_function_range(image_cfi(image), range->start, &start, &size) && start == range->start)
        return size;
    return range->end - range->start;
}

static const char *find_obstacle(const struct image *image, const struct symbol *symbol,
                                 const struct image_function *function, bool is_go) {
    uint64_t start, end;
    if (!image_code_range(image, &start, &end) || function->address < start ||
        !image_bytes_at(image, function->address, function->size))
        return "its symbol lies outside the code";
    if (symbol->is_indirect)
        return "it only chooses, at load time, among other functions";
    if (is_go && !image_function_start(image, function->address))
        return "Go's runtime does not allow a return address to be changed";
    if (!is_entered_by_call(image, function->address))
        return "it is not entered by a call";
    return NULL;
}

struct own_symbols {
    struct image *view;
    struct debug_file separate;
    struct symbol_table table;
};

static bool open_symbols(const struct image *image, struct own_symbols *symbols) {
    *symbols = (struct own_symbols){.view = image_view_open(image)};
    if (!symbols->view)
        return false;
    debug_search_installed_symbols(symbols->view, &symbols->separate);
    symbol_table_load(&symbols->table, symbols->view, &symbols->separate.file);
    return true;
}

static void close_symbols(struct own_symbols *symbols) {
    symbol_table_clear(&symbols->table);
    debug_file_close(&symbols->separate);
    image_view_close(symbols->view);
}

void image_visit_functions(const struct image *image, struct function_visitor *visitor) {
    struct own_symbols symbols;
    if (!open_symbols(image, &symbols))
        return;
    struct elf_section section;
    bool is_go = elf_file_find_section(&symbols.view->file, ".go.buildinfo", &section);
    struct arena names = {0};
    ARRAY_EACH (range, symbols.table.ranges) {
        const struct symbol *symbol = &symbols.table.symbols.items[range->value];
        if (symbol_is_cold_part(symbol->text) || !visitor->wants(visitor, symbol->text))
            continue;
        struct image_function function = {symbol->text,        demangle(&names, symbol->text),
                                          range->start,        size_of(image, range),
                                          symbol->is_indirect, NULL};
        function.obstacle = find_obstacle(image, symbol, &function, is_go);
        visitor->visit(visitor, &function);
    }
    arena_clear(&names);
    close_symbols(&symbols);
}

void image_list_extents(const struct image *image, extent_array *extents) {
    struct own_symbols symbols;
    if (!open_symbols(image, &symbols))
        return;
    ARRAY_EACH (range, symbols.table.ranges) {
        const struct symbol *symbol = &symbols.table.symbols.items[range->value];
        if (symbol->is_local && !size_of(image, range))
            continue; // a label in assembly
        const char *text = symbol->text;
        bool is_cold = symbol_is_cold_part(text);
        size_t length = is_cold ? (size_t)(strstr(text, ".cold") - text) : strlen(text);
        uint64_t hash = 0;
        for (size_t index = 0; index < length; index++)
            hash = hash_mix(hash ^ (uint8_t)text[index]);
        ARRAY_PUSH(*extents,
                   (struct extent){range->start, size_of(image, range), hash | 1, is_cold});
    }
    close_symbols(&symbols);
}
