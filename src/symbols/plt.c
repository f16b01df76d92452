#include "symbols/plt.h"

#include "base/text.h"

enum {
    SHORT_STUB = 8,
    LONG_STUB = 16,
    JUMP_SIZE = 6, // jmp *slot(%rip)
};

// Before its jump a stub may have endbr64, a bnd prefix, or the load of its number that mold adds.
static const uint8_t jump_offsets[] = {0, 1, 4, 5, 10};

static void find_sections(struct plt *plt, const struct elf_file *file) {
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);)
        if (text_starts_with(section.name, ".plt") || !strcmp(section.name, ".iplt"))
            ranges_add(&plt->sections, section.header.sh_addr,
                       section.header.sh_addr + section.header.sh_size, 0);
    ranges_sort(&plt->sections);
    plt->has_sections = true;
}

static void add_slots(struct plt *plt, const struct symbol_table *symbols,
                      const struct elf_section *section) {
    const struct elf_file *file = &symbols->image->file;
    struct elf_section linked = {0};
    elf_file_section_at(file, section->header.sh_link, &linked);
    Elf_Data *relocations = elf_getdata(section->handle, NULL);
    Elf_Data *imports = elf_getdata(linked.handle, NULL);

    GElf_Rela relocation;
    for (int index = 0; gelf_getrela(relocations, index, &relocation); index++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        const char *text = NULL;
        GElf_Sym import;
        if (type == R_X86_64_IRELATIVE) {
            struct symbol *resolver = symbol_table_find(symbols, (uint64_t)relocation.r_addend);
            text = resolver ? resolver->text : NULL;
        } else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
                   gelf_getsym(imports, (int)GELF_R_SYM(relocation.r_info), &import)) {
            text = elf_strptr(file->elf, linked.header.sh_link, import.st_name);
        }
        if (text)
            map_put(&plt->slots, relocation.r_offset, (uint64_t)text);
    }
}

static void find_slots(struct plt *plt, const struct symbol_table *symbols) {
    for (struct elf_section section = {0}; elf_file_next_section(&symbols->image->file, &section);)
        if (section.header.sh_type == SHT_RELA && (section.header.sh_flags & SHF_ALLOC))
            add_slots(plt, symbols, &section);
    plt->has_slots = true;
}

static const char *stub_target(const struct plt *plt, const struct image *image, uint64_t stub) {
    for (size_t index = 0; index < COUNT_OF(jump_offsets); index++) {
        uint64_t address = stub + jump_offsets[index];
        const uint8_t *jump = image_bytes_at(image, address, JUMP_SIZE);
        if (!jump || jump[0] != 0xff || jump[1] != 0x25)
            continue;
        int32_t displacement;
        memcpy(&displacement, jump + 2, sizeof displacement);
        return map_get_pointer(&plt->slots, address + JUMP_SIZE + (uint64_t)(int64_t)displacement);
    }
    return NULL;
}

const char *plt_find(struct plt *plt, const struct symbol_table *symbols, uint64_t address) {
    if (!plt->has_sections)
        find_sections(plt, &symbols->image->file);
    if (!ranges_find(&plt->sections, address))
        return NULL;
    if (!plt->has_slots)
        find_slots(plt, symbols);
    // Not every linker records the size of its stubs, so both sizes are tried.
    const char *target = stub_target(plt, symbols->image, address & -(uint64_t)SHORT_STUB);
    return target ? target : stub_target(plt, symbols->image, address & -(uint64_t)LONG_STUB);
}

const char *plt_find_slot(struct plt *plt, const struct symbol_table *symbols, uint64_t address) {
    if (!plt->has_slots)
        find_slots(plt, symbols);
    return map_get_pointer(&plt->slots, address);
}

void plt_clear(struct plt *plt) {
    free(plt->sections.items);
    map_clear(&plt->slots);
    *plt = (struct plt){0};
}
