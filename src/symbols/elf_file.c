#include "symbols/elf_file.h"

#include "base/regular_file.h"

#include <elfutils/libdwelf.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void start_libelf(void) {
    elf_version(EV_CURRENT);
}

static bool is_x86_64(const struct mapping *mapping) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)mapping->data;
    return mapping->size >= sizeof *header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
           header->e_machine == EM_X86_64;
}

void build_id_format(char text[BUILD_ID_TEXT_SIZE], const void *bytes, ssize_t size) {
    text[0] = '\0';
    for (ssize_t index = 0; index < size && size <= BUILD_ID_LIMIT; index++)
        snprintf(text + 2 * index, 3, "%02x", ((const uint8_t *)bytes)[index]);
}

bool elf_file_adopt(struct elf_file *file, struct mapping mapping) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    *file = (struct elf_file){.mapping = mapping};
    if (is_x86_64(&mapping))
        file->elf = elf_memory((char *)mapping.data, mapping.size);
    if (elf_kind(file->elf) != ELF_K_ELF) {
        elf_file_close(file);
        return false;
    }
    const void *build_id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &build_id);
    build_id_format(file->build_id, build_id, size);
    return true;
}

bool elf_file_read(struct elf_file *file, int descriptor) {
    struct mapping mapping;
    bool mapped = mapping_of_file(&mapping, descriptor);
    close(descriptor);
    return mapped && elf_file_adopt(file, mapping);
}

bool elf_file_open(struct elf_file *file, const char *path) {
    int descriptor = regular_file_open(path, 0, &(struct stat){0});
    return descriptor >= 0 && elf_file_read(file, descriptor);
}

void elf_file_close(struct elf_file *file) {
    elf_end(file->elf);
    mapping_release(&file->mapping);
    *file = (struct elf_file){0};
}

static bool describe(const struct elf_file *file, Elf_Scn *handle, struct elf_section *section) {
    size_t names;
    if (!handle || !gelf_getshdr(handle, &section->header) || elf_getshdrstrndx(file->elf, &names))
        return false;
    const char *name = elf_strptr(file->elf, names, section->header.sh_name);
    section->handle = handle;
    section->name = name ? name : "";
    return true;
}

bool elf_file_next_section(const struct elf_file *file, struct elf_section *section) {
    return describe(file, elf_nextscn(file->elf, section->handle), section);
}

bool elf_file_section_at(const struct elf_file *file, size_t index, struct elf_section *section) {
    return describe(file, elf_getscn(file->elf, index), section);
}

bool elf_file_find_section(const struct elf_file *file, const char *name,
                           struct elf_section *section) {
    *section = (struct elf_section){0};
    while (elf_file_next_section(file, section))
        if (strcmp(section->name, name) == 0 && elf_file_section_bytes(file, section))
            return true;
    return false;
}

const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size) {
    bool inside = offset < file->mapping.size && size <= file->mapping.size - offset;
    return inside ? file->mapping.data + offset : NULL;
}

const uint8_t *elf_file_section_bytes(const struct elf_file *file,
                                      const struct elf_section *section) {
    if (section->header.sh_type == SHT_NOBITS || !section->header.sh_size)
        return NULL;
    return elf_file_bytes(file, section->header.sh_offset, section->header.sh_size);
}
