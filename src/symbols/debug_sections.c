#include "symbols/debug_sections.h"

#include "base/array.h"
#include "symbols/cache.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdio.h>
#include <xxhash.h>
#include <zstd.h>

static const char *const needed[] = {"info", "abbrev",  "line",   "str",      "line_str",
                                     "addr", "aranges", "ranges", "rnglists", "str_offsets"};

enum method {
    METHOD_STORED = 0,
    METHOD_ZLIB = 1, // these two as in ch_type
    METHOD_ZSTD = 2,
};

enum {
    NAME_SIZE = 24,
    FIRST_SECTION = 2,      // after the null section and the names
    GNU_HEADER_SIZE = 12,   // "ZLIB" and a big-endian size
    EXPANSION_LIMIT = 1032, // the most that deflate achieves; debug data stays far below it
    SMALLEST_CACHED = 1 << 20,
};

struct content {
    const char *name;
    const uint8_t *data;
    size_t stored_size, size;
    uint32_t method;
};

// The start of the file that is built; the sections' bytes follow.
struct layout {
    Elf64_Ehdr header;
    Elf64_Shdr sections[FIRST_SECTION + COUNT_OF(needed)];
    char names[FIRST_SECTION + COUNT_OF(needed)][NAME_SIZE];
};

static bool find_section(const struct elf_file *file, const char *prefix, const char *name,
                         struct elf_section *section) {
    char full_name[NAME_SIZE];
    snprintf(full_name, sizeof full_name, "%s%s", prefix, name);
    return elf_file_find_section(file, full_name, section);
}

static bool find_content(const struct elf_file *file, const char *name, struct content *content) {
    struct elf_section section;
    bool is_standard = find_section(file, ".debug_", name, &section);
    if (!is_standard && !find_section(file, ".zdebug_", name, &section))
        return false;
    const uint8_t *data = elf_file_section_bytes(file, &section);
    size_t size = section.header.sh_size, skipped = 0;
    Elf64_Chdr header = {.ch_type = METHOD_STORED, .ch_size = size};
    if (!is_standard && size > GNU_HEADER_SIZE) {
        skipped = GNU_HEADER_SIZE;
        memcpy(&header.ch_size, data + skipped - sizeof header.ch_size, sizeof header.ch_size);
        header = (Elf64_Chdr){.ch_type = METHOD_ZLIB, .ch_size = be64toh(header.ch_size)};
    } else if ((section.header.sh_flags & SHF_COMPRESSED) && size > sizeof header) {
        skipped = sizeof header;
        memcpy(&header, data, sizeof header);
    }
    *content =
        (struct content){name, data + skipped, size - skipped, header.ch_size, header.ch_type};
    return true;
}

static bool inflate_content(const struct content *content, uint8_t *output) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool done = decompressor &&
                libdeflate_zlib_decompress(decompressor, content->data, content->stored_size,
                                           output, content->size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return done;
}

static bool expand_content(const struct content *content, uint8_t *output) {
    switch (content->method) {
    case METHOD_STORED:
        if (content->size != content->stored_size)
            return false;
        memcpy(output, content->data, content->size);
        return true;
    case METHOD_ZLIB:
        return inflate_content(content, output);
    case METHOD_ZSTD:
        return ZSTD_decompress(output, content->size, content->data, content->stored_size) ==
               content->size;
    default:
        return false;
    }
}

static void start_layout(struct layout *layout, size_t count) {
    layout->header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_DYN,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shoff = offsetof(struct layout, sections),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (Elf64_Half)(FIRST_SECTION + count),
        .e_shstrndx = 1};
    layout->sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                       .sh_offset = offsetof(struct layout, names),
                                       .sh_size = sizeof layout->names};
}

static bool expand_all(const struct content *contents, size_t count, size_t size,
                       struct mapping *mapping) {
    if (!mapping_allocate(mapping, size))
        return false;
    struct layout *layout = (struct layout *)mapping->data;
    start_layout(layout, count);

    size_t offset = sizeof *layout, number = FIRST_SECTION;
    for (const struct content *content = contents; content < contents + count; content++) {
        if (!expand_content(content, mapping->data + offset)) {
            mapping_release(mapping);
            return false;
        }
        snprintf(layout->names[number], NAME_SIZE, ".debug_%s", content->name);
        layout->sections[number] = (Elf64_Shdr){.sh_name = (Elf64_Word)(number * NAME_SIZE),
                                                .sh_type = SHT_PROGBITS,
                                                .sh_offset = offset,
                                                .sh_size = content->size};
        offset += content->size;
        number++;
    }
    return true;
}

// By the bytes themselves, since a build id may be missing, or outlast a change by dwz.
static struct cache_key key_of(const struct content *contents, size_t count) {
    uint64_t hash = 0;
    for (const struct content *content = contents; content < contents + count; content++) {
        hash = XXH3_64bits_withSeed(content->name, strlen(content->name), hash + content->size);
        hash = XXH3_64bits_withSeed(content->data, content->stored_size, hash + content->method);
    }
    return (struct cache_key){"dwarf1", hash};
}

static bool build_file(const struct content *contents, size_t count, struct elf_file *expanded) {
    size_t size = sizeof(struct layout);
    for (const struct content *content = contents; content < contents + count; content++) {
        if (content->size / EXPANSION_LIMIT > content->stored_size)
            return false;
        size += content->size;
    }
    bool is_cached = size >= SMALLEST_CACHED && size <= CACHE_LARGEST_ENTRY;
    struct cache_key key = key_of(contents, is_cached ? count : 0);
    struct mapping mapping;
    if (is_cached && cache_read(key, &mapping))
        return elf_file_adopt(expanded, mapping);
    if (!expand_all(contents, count, size, &mapping))
        return false;
    if (is_cached)
        cache_write(key, mapping.data, size);
    return elf_file_adopt(expanded, mapping);
}

bool debug_sections_has(const struct elf_file *file, const char *name) {
    struct content content;
    return find_content(file, name, &content);
}

const struct elf_file *debug_sections_expand(const struct elf_file *file,
                                             struct elf_file *expanded) {
    struct content contents[COUNT_OF(needed)];
    size_t count = 0;
    bool is_compressed = false;
    for (size_t index = 0; index < COUNT_OF(needed); index++)
        if (find_content(file, needed[index], &contents[count]))
            is_compressed |= contents[count++].method != METHOD_STORED;
    // A dwz file may hold nothing but strings, which older versions of libdw refuse to open.
    static const uint8_t no_unit[4];
    if (!count || strcmp(contents[0].name, "info") != 0)
        contents[count++] =
            (struct content){"info", no_unit, sizeof no_unit, sizeof no_unit, METHOD_STORED};
    else if (!is_compressed)
        return file;
    return build_file(contents, count, expanded) ? expanded : NULL;
}
