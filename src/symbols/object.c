// The copy is linked in place, as far as naming and unwinding need, so that the rest of this layer
// sees an ordinary executable.
#include "symbols/object.h"

#include "symbols/image_private.h"

struct object {
    uint8_t *bytes;
    size_t size;
    Elf64_Shdr *sections;
    size_t section_count;
};

// NULL unless `count` items lie there, aligned.
static void *items_at(const struct object *object, uint64_t offset, uint64_t count, size_t size) {
    bool is_inside = offset <= object->size && count <= (object->size - offset) / size;
    return is_inside && (size == 1 || offset % sizeof(uint64_t) == 0) ? object->bytes + offset
                                                                      : NULL;
}

static struct object object_of(const struct mapping *mapping) {
    struct object object = {.bytes = mapping->data, .size = mapping->size};
    const Elf64_Ehdr *header = items_at(&object, 0, 1, sizeof *header);
    if (header)
        object.sections = items_at(&object, header->e_shoff, header->e_shnum, sizeof(Elf64_Shdr));
    object.section_count = object.sections ? header->e_shnum : 0;
    return object;
}

static void *items_of(const struct object *object, size_t section, size_t size, size_t *count) {
    const Elf64_Shdr *header = section < object->section_count ? &object->sections[section] : NULL;
    void *items = header ? items_at(object, header->sh_offset, header->sh_size / size, size) : NULL;
    *count = items ? header->sh_size / size : 0;
    return items;
}

static bool is_code(const Elf64_Shdr *section) {
    return section->sh_flags & SHF_EXECINSTR && section->sh_addr;
}

// The unwind table is put at the code's address, where its index can reach the code in 32 bits.
static void place_sections(const struct object *object, const uint64_t *addresses) {
    uint64_t code = 0;
    for (size_t index = 0; index < object->section_count; index++) {
        Elf64_Shdr *section = &object->sections[index];
        section->sh_addr = section->sh_flags & SHF_EXECINSTR ? addresses[index] : 0;
        code = is_code(section) ? section->sh_addr : code;
    }
    for (size_t index = 0; index < object->section_count; index++)
        if ((object->sections[index].sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC)
            object->sections[index].sh_addr = code;
}

static void place_symbols(const struct object *object, size_t section) {
    size_t count;
    Elf64_Sym *symbols = items_of(object, section, sizeof *symbols, &count);
    for (size_t index = 0; index < count; index++)
        if (symbols[index].st_shndx < object->section_count)
            symbols[index].st_value += object->sections[symbols[index].st_shndx].sh_addr;
}

static size_t width_of(uint64_t type) {
    if (type == R_X86_64_64 || type == R_X86_64_PC64)
        return sizeof(uint64_t);
    return type == R_X86_64_32 || type == R_X86_64_PC32 ? sizeof(uint32_t) : 0;
}

static void relocate(const struct object *object, size_t section) {
    size_t target = object->sections[section].sh_info, size, count, symbol_count;
    uint8_t *bytes = items_of(object, target, 1, &size);
    const Elf64_Rela *rows = items_of(object, section, sizeof *rows, &count);
    const Elf64_Sym *symbols =
        items_of(object, object->sections[section].sh_link, sizeof *symbols, &symbol_count);
    if (!bytes || is_code(&object->sections[target]))
        return;
    for (size_t index = 0; index < count; index++) {
        Elf64_Rela row = rows[index];
        uint64_t type = ELF64_R_TYPE(row.r_info);
        if (ELF64_R_SYM(row.r_info) >= symbol_count || row.r_offset > size ||
            width_of(type) > size - row.r_offset)
            continue;
        uint64_t value = symbols[ELF64_R_SYM(row.r_info)].st_value + (uint64_t)row.r_addend;
        if (type == R_X86_64_PC32 || type == R_X86_64_PC64)
            value -= object->sections[target].sh_addr + row.r_offset;
        memcpy(bytes + row.r_offset, &value, width_of(type));
    }
}

struct image *object_open(const void *bytes, size_t size, const uint64_t *addresses, size_t count,
                          const char *path) {
    struct mapping copy;
    if (!mapping_allocate(&copy, size))
        return NULL;
    memcpy(copy.data, bytes, size);
    struct object object = object_of(&copy);
    if (!count || object.section_count != count) {
        mapping_release(&copy);
        return NULL;
    }
    place_sections(&object, addresses);
    for (size_t index = 0; index < count; index++)
        if (object.sections[index].sh_type == SHT_SYMTAB)
            place_symbols(&object, index);
    for (size_t index = 0; index < count; index++)
        if (object.sections[index].sh_type == SHT_RELA)
            relocate(&object, index);
    ((Elf64_Ehdr *)copy.data)->e_type = ET_EXEC;
    struct elf_file file;
    return elf_file_adopt(&file, copy) ? image_of_object(&file, path) : NULL;
}

static void visit_functions(const struct object *object, size_t section,
                            struct object_visitor *visitor) {
    size_t count, text_size;
    const Elf64_Sym *symbols = items_of(object, section, sizeof *symbols, &count);
    const char *texts = items_of(object, object->sections[section].sh_link, 1, &text_size);
    for (size_t index = 0; index < count; index++)
        if (ELF64_ST_TYPE(symbols[index].st_info) == STT_FUNC && symbols[index].st_name < text_size)
            visitor->visit_function(visitor, texts + symbols[index].st_name,
                                    symbols[index].st_value);
}

void object_visit(const struct image *image, struct object_visitor *visitor) {
    struct object object = object_of(&image->file.mapping);
    for (size_t index = 0; index < object.section_count; index++) {
        const Elf64_Shdr *section = &object.sections[index];
        if (is_code(section))
            visitor->visit_code(visitor, section->sh_addr, section->sh_addr + section->sh_size);
        else if (section->sh_type == SHT_SYMTAB)
            visit_functions(&object, index, visitor);
    }
}

static void list_references(const struct object *object, const Elf64_Shdr *section,
                            range_table *references) {
    size_t count, symbol_count, text_size;
    const Elf64_Rela *rows =
        items_of(object, (size_t)(section - object->sections), sizeof *rows, &count);
    const Elf64_Sym *symbols = items_of(object, section->sh_link, sizeof *symbols, &symbol_count);
    if (!symbols)
        return;
    const char *texts = items_of(object, object->sections[section->sh_link].sh_link, 1, &text_size);
    for (size_t index = 0; index < count; index++) {
        size_t symbol = ELF64_R_SYM(rows[index].r_info);
        size_t name = symbol < symbol_count ? symbols[symbol].st_name : 0;
        uint64_t address = object->sections[section->sh_info].sh_addr + rows[index].r_offset;
        if (name && name < text_size && texts[name])
            ranges_add(references, address, address + 1, (uint64_t)(texts + name));
    }
}

void object_list_references(const struct image *image, range_table *references) {
    struct object object = object_of(&image->file.mapping);
    for (size_t index = 0; index < object.section_count; index++) {
        const Elf64_Shdr *section = &object.sections[index];
        if (section->sh_type == SHT_RELA && section->sh_info < object.section_count &&
            is_code(&object.sections[section->sh_info]))
            list_references(&object, section, references);
    }
    ranges_sort(references);
}
