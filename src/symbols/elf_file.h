// An x86-64 ELF file in memory. A zeroed one is closed, and has no sections.
#pragma once

#include "symbols/mapping.h"

#include <gelf.h>

enum {
    BUILD_ID_LIMIT = 64,
    BUILD_ID_TEXT_SIZE = 2 * BUILD_ID_LIMIT + 1,
};

struct elf_file {
    struct mapping mapping;
    Elf *elf;
    char build_id[BUILD_ID_TEXT_SIZE];
};

struct elf_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
};

// These take over the mapping or the descriptor, whether or not they succeed.
bool elf_file_adopt(struct elf_file *file, struct mapping mapping);
bool elf_file_read(struct elf_file *file, int descriptor);

bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

// Steps to the next section, or from a zeroed one to the first.
bool elf_file_next_section(const struct elf_file *file, struct elf_section *section);
bool elf_file_section_at(const struct elf_file *file, size_t index, struct elf_section *section);

// Finds only a section whose bytes are in the file.
bool elf_file_find_section(const struct elf_file *file, const char *name,
                           struct elf_section *section);

// NULL unless all the bytes are in the file.
const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size);
const uint8_t *elf_file_section_bytes(const struct elf_file *file,
                                      const struct elf_section *section);

// Leaves `text` empty if `size` is not that of a build id.
void build_id_format(char text[BUILD_ID_TEXT_SIZE], const void *bytes, ssize_t size);
