#include "base/order.h"
#include "symbols/image_private.h"

#include <sys/auxv.h>
#include <xxhash.h>

enum {
    PAGE = 4096,
    // Takes in the ELF header, the program headers and, with the usual linkers, the build id.
    FINGERPRINT_SIZE = 1024,
};

static uint64_t fingerprint(const struct image *image) {
    const struct mapping *mapping = &image->file.mapping;
    return mapping->guard ? XXH3_64bits(mapping->data, FINGERPRINT_SIZE) : 0;
}

static const GElf_Phdr *segment_at(const struct image *image, uint64_t address) {
    for (size_t index = 0; index < image->segments.count; index++) {
        const GElf_Phdr *segment = &image->segments.items[index];
        if (address - segment->p_vaddr < segment->p_filesz)
            return segment;
    }
    return NULL;
}

// Returns the segment of .eh_frame_hdr, or a zeroed one.
static GElf_Phdr read_segments(struct image *image) {
    GElf_Phdr segment, unwind_header = {0};
    for (int index = 0; gelf_getphdr(image->file.elf, index, &segment); index++) {
        if (segment.p_type == PT_LOAD)
            ARRAY_PUSH(image->segments, segment);
        else if (segment.p_type == PT_GNU_EH_FRAME)
            unwind_header = segment;
    }
    return unwind_header;
}

static bool use_bytes(struct image *image, uint64_t address, uint64_t size) {
    image->cfi = (struct cfi_table){
        .data = image_bytes_at(image, address, size), .size = size, .address = address};
    return image->cfi.data != NULL;
}

static bool use_header(struct image *image, const GElf_Phdr *header) {
    const uint8_t *bytes = image_bytes_at(image, header->p_vaddr, header->p_filesz);
    return bytes && (uintptr_t)bytes % _Alignof(struct cfi_index_entry) == 0 &&
           cfi_use_header(&image->cfi, bytes, header->p_filesz, header->p_vaddr);
}

static int compare_functions(const void *left, const void *right) {
    const struct cfi_index_entry *first = left, *second = right;
    return ORDER_OF(first->function, second->function);
}

static void build_index(struct image *image) {
    size_t count = cfi_list_functions(&image->cfi, NULL, 0);
    image->built_index = allocate_zeroed(count + 1, sizeof *image->built_index);
    cfi_list_functions(&image->cfi, image->built_index, count);
    qsort(image->built_index, count, sizeof *image->built_index, compare_functions);
    image->cfi.index = image->built_index;
    image->cfi.count = count;
    image->cfi.index_base = image->cfi.address;
}

static void find_unwind_table(struct image *image, const GElf_Phdr *header) {
    struct elf_section section;
    if (elf_file_find_section(&image->file, ".eh_frame", &section) &&
        use_bytes(image, section.header.sh_addr, section.header.sh_size)) {
        if (!use_header(image, header))
            build_index(image);
        return;
    }
    // Without section headers, all that is known is that .eh_frame shares its header's segment.
    const GElf_Phdr *segment = segment_at(image, header->p_vaddr);
    if (!segment || !use_bytes(image, segment->p_vaddr, segment->p_filesz) ||
        !use_header(image, header))
        image->cfi = (struct cfi_table){0};
}

static void find_go_table(struct image *image) {
    struct elf_section table, text;
    if (!elf_file_find_section(&image->file, ".gopclntab", &table) &&
        !elf_file_find_section(&image->file, ".data.rel.ro.gopclntab", &table))
        return;
    // Where C is linked in, its code comes first.
    bool is_all_go = !image->cfi.count && elf_file_find_section(&image->file, ".text", &text);
    const uint8_t *bytes = elf_file_section_bytes(&image->file, &table);
    if (bytes)
        go_table_open(&image->go, bytes, table.header.sh_size, is_all_go ? text.header.sh_addr : 0);
}

static struct image *create(const struct elf_file *file, const char *path) {
    struct image *image = allocate_zeroed(1, sizeof *image);
    image->file = *file;
    image->path = allocate_copy(path);
    image->fingerprint = fingerprint(image);
    image->entry = ((const Elf64_Ehdr *)file->mapping.data)->e_entry;
    struct elf_section section;
    if (elf_file_find_section(file, ".init", &section))
        image->initialiser = section.header.sh_addr;
    GElf_Phdr unwind_header = read_segments(image);
    find_unwind_table(image, &unwind_header);
    find_go_table(image);
    return image;
}

struct image *image_open(int descriptor, const char *path) {
    struct elf_file file;
    return elf_file_read(&file, descriptor) ? create(&file, path) : NULL;
}

struct image *image_open_path(const char *path) {
    struct elf_file file;
    return elf_file_open(&file, path) ? create(&file, path) : NULL;
}

struct image *image_of_object(const struct elf_file *file, const char *path) {
    struct image *image = create(file, path);
    struct elf_section section;
    image->is_object = true;
    if (elf_file_find_section(file, ".eh_frame", &section)) {
        image->cfi = (struct cfi_table){.data = elf_file_section_bytes(file, &section),
                                        .size = section.header.sh_size,
                                        .address = section.header.sh_addr};
        free(image->built_index);
        build_index(image);
    }
    return image;
}

struct image *image_open_vdso(void) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    struct mapping copy;
    // The section headers come last.
    if (!header || !mapping_allocate(&copy, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)))
        return NULL;
    memcpy(copy.data, header, copy.size);
    struct elf_file file;
    if (!elf_file_adopt(&file, copy))
        return NULL;
    struct image *image = create(&file, "[vdso]");
    image->is_vdso = true;
    return image;
}

void image_close(struct image *image) {
    if (!image)
        return;
    elf_file_close(&image->file);
    free(image->built_index);
    free(image->segments.items);
    free(image->path);
    free(image);
}

const char *image_build_id(const struct image *image) {
    return image->file.build_id;
}

bool image_address_of_offset(const struct image *image, uint64_t offset, uint64_t *address) {
    for (size_t index = 0; index < image->segments.count; index++) {
        const GElf_Phdr *segment = &image->segments.items[index];
        if ((segment->p_flags & PF_X) && offset >= (segment->p_offset & -(uint64_t)PAGE) &&
            offset < segment->p_offset + segment->p_filesz) {
            *address = segment->p_vaddr - segment->p_offset + offset;
            return true;
        }
    }
    return false;
}

bool image_offset_of_address(const struct image *image, uint64_t address, uint32_t flag,
                             uint64_t *offset) {
    const GElf_Phdr *segment = segment_at(image, address);
    if (!segment || !(segment->p_flags & flag))
        return false;
    *offset = segment->p_offset + (address - segment->p_vaddr);
    return true;
}

bool image_code_range(const struct image *image, uint64_t *start, uint64_t *end) {
    *start = UINT64_MAX;
    *end = 0;
    ARRAY_EACH (segment, image->segments) {
        if (segment->p_flags & PF_X && segment->p_vaddr < *start)
            *start = segment->p_vaddr;
        if (segment->p_flags & PF_X && segment->p_vaddr + segment->p_memsz > *end)
            *end = segment->p_vaddr + segment->p_memsz;
    }
    return *start < *end;
}

bool image_find_row(const struct image *image, uint64_t address, struct cfi_row *row) {
    if (image->cfi.count && cfi_find_row(&image->cfi, address, row))
        return true;
    *row = cfi_root_row();
    if (!cfi_is_in_entry(address, image->initialiser))
        return cfi_is_in_entry(address, image->entry);
    size_t offset = address - image->initialiser;
    const uint8_t *code = image_bytes_at(image, image->initialiser, offset + 1);
    return code && cfi_initialiser_row(code, offset, row);
}

bool image_find_go_row(const struct image *image, uint64_t address, struct cfi_row *row) {
    return go_table_find_row(&image->go, address, row);
}

bool image_has_go(const struct image *image) {
    return image->go.function_count;
}

bool image_is_in_loader_entry(const struct image *image, uint64_t address) {
    return cfi_is_in_loader_entry(address, image->entry);
}

const struct cfi_table *image_cfi(const struct image *image) {
    return image->cfi.count ? &image->cfi : NULL;
}

bool image_was_overwritten(const struct image *image) {
    return fingerprint(image) != image->fingerprint;
}

const uint8_t *image_bytes_at(const struct image *image, uint64_t address, uint64_t size) {
    const GElf_Phdr *segment = segment_at(image, address);
    if (!segment || size > segment->p_filesz - (address - segment->p_vaddr))
        return NULL;
    return elf_file_bytes(&image->file, segment->p_offset + (address - segment->p_vaddr), size);
}

uint64_t image_function_start(const struct image *image, uint64_t address) {
    uint64_t start, size;
    return image_cfi(image) && cfi_function_range(&image->cfi, address, &start, &size) ? start : 0;
}
