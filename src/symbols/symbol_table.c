#include "symbols/symbol_table.h"

#include "base/text.h"
#include "symbols/demangle.h"

enum {
    VERSION_HIDDEN = 0x8000,
    JUMP_OPCODE = 0xe9,
    JUMP_SIZE = 5,
    LANDING_SIZE = 4, // endbr64
};

// By section number: where the section ends, or 0 if it is not code.
typedef ARRAY(uint64_t) code_ends;

static bool may_be_function(const GElf_Sym *symbol, const code_ends *ends) {
    int type = GELF_ST_TYPE(symbol->st_info);
    // Assembly often leaves out the type.
    return (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
           symbol->st_shndx < ends->count && ends->items[symbol->st_shndx];
}

static void add_symbols(struct symbol_table *table, const struct elf_file *file,
                        const struct elf_section *section, const code_ends *ends) {
    struct elf_section strings, version_section;
    if (!elf_file_section_at(file, section->header.sh_link, &strings))
        return;
    const char *texts = (const char *)elf_file_section_bytes(file, &strings);
    Elf_Data *data = elf_getdata(section->handle, NULL), *versions = NULL;
    if (section->header.sh_type == SHT_DYNSYM &&
        elf_file_find_section(file, ".gnu.version", &version_section))
        versions = elf_getdata(version_section.handle, NULL);

    size_t most = table->symbols.count + (data ? data->d_size / sizeof(Elf64_Sym) : 0);
    ARRAY_RESERVE(table->symbols, most);
    ARRAY_RESERVE(table->ranges, most);
    GElf_Sym symbol;
    for (int index = 1; texts && gelf_getsym(data, index, &symbol); index++) {
        if (!may_be_function(&symbol, ends) || !symbol.st_name ||
            symbol.st_name >= strings.header.sh_size)
            continue;
        GElf_Versym version = 0;
        gelf_getversym(versions, index, &version);
        ranges_add(&table->ranges, symbol.st_value, symbol.st_value + symbol.st_size,
                   table->symbols.count);
        ARRAY_PUSH(table->symbols, {.text = texts + symbol.st_name,
                                    .section_end = ends->items[symbol.st_shndx],
                                    .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
                                    .is_old_version = version & VERSION_HIDDEN,
                                    .is_indirect = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC});
    }
}

static void add_file(struct symbol_table *table, const struct elf_file *file) {
    code_ends ends = {0};
    ARRAY_PUSH(ends, 0);
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);) {
        const GElf_Shdr *header = &section.header;
        ARRAY_PUSH(ends, header->sh_flags & SHF_EXECINSTR ? header->sh_addr + header->sh_size : 0);
    }
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);)
        if (section.header.sh_type == SHT_SYMTAB || section.header.sh_type == SHT_DYNSYM)
            add_symbols(table, file, &section, &ends);
    free(ends.items);
}

// The vDSO's exported functions may be no more than jumps to ones without a symbol.
static void add_jump_targets(struct symbol_table *table) {
    const struct cfi_table *cfi = image_cfi(table->image);
    for (size_t index = 0, count = table->ranges.count; cfi && index < count; index++) {
        struct range stub = table->ranges.items[index];
        const uint8_t *jump = image_bytes_at(table->image, stub.end - JUMP_SIZE, JUMP_SIZE);
        uint64_t size = stub.end - stub.start, start;
        if ((size != JUMP_SIZE && size != LANDING_SIZE + JUMP_SIZE) || !jump ||
            jump[0] != JUMP_OPCODE)
            continue;
        int32_t displacement;
        memcpy(&displacement, jump + 1, sizeof displacement);
        if (cfi_function_range(cfi, stub.end + (uint64_t)(int64_t)displacement, &start, &size))
            ranges_add(&table->ranges, start, start + size, stub.value);
    }
}

void symbol_table_load(struct symbol_table *table, const struct image *image,
                       const struct elf_file *debug_file) {
    *table = (struct symbol_table){.image = image};
    add_file(table, &image->file);
    add_file(table, debug_file);
    if (image->is_vdso)
        add_jump_targets(table);
    ranges_sort(&table->ranges);
}

void symbol_table_clear(struct symbol_table *table) {
    free(table->symbols.items);
    free(table->ranges.items);
    *table = (struct symbol_table){0};
}

// Lower is better: exported, current, with few leading underscores, short.
static uint64_t obscurity(const struct symbol *symbol) {
    size_t length = strcspn(symbol->text, "@");
    bool is_old =
        symbol->is_old_version || (symbol->text[length] && symbol->text[length + 1] != '@');
    uint64_t underscores = is_mangled(symbol->text) ? 0 : strspn(symbol->text, "_");
    // glibc gives its functions a second name for its own calls.
    bool is_internal = text_starts_with(symbol->text, "__GI_");
    return (uint64_t)symbol->is_local << 63 | (uint64_t)(is_old || is_internal) << 62 |
           underscores << 32 | length;
}

static struct symbol *better(struct symbol *best, struct symbol *other) {
    if (!best)
        return other;
    uint64_t first = obscurity(best), second = obscurity(other);
    if (first != second)
        return first < second ? best : other;
    return strcmp(best->text, other->text) <= 0 ? best : other;
}

// A symbol without a size lasts until the next symbol, section or function of .eh_frame.
static struct symbol *find_unsized(const struct symbol_table *table, uint64_t address) {
    const struct range *last = ranges_before(&table->ranges, address);
    if (!last || image_function_start(table->image, last->start) !=
                     image_function_start(table->image, address))
        return NULL;
    struct symbol *best = NULL;
    for (const struct range *range = last; range && range->start == last->start;
         range = range > table->ranges.items ? range - 1 : NULL) {
        if (range->end != range->start)
            return NULL;
        if (address < table->symbols.items[range->value].section_end)
            best = better(best, &table->symbols.items[range->value]);
    }
    return best;
}

struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address) {
    if (!table->symbols.items)
        return NULL;
    const struct range *innermost = ranges_find(&table->ranges, address);
    struct symbol *best = NULL;
    for (const struct range *range = innermost; range && range->start == innermost->start;
         range = ranges_find_next(range, address))
        best = better(best, &table->symbols.items[range->value]);
    return best ? best : find_unsized(table, address);
}

bool symbol_is_cold_part(const char *symbol) {
    const char *suffix = strstr(symbol, ".cold");
    return suffix && (suffix[strlen(".cold")] == '\0' || suffix[strlen(".cold")] == '.');
}
