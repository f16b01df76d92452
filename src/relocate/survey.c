#include "relocate/survey.h"

#include "base/order.h"
#include "relocate/step.h"
#include "symbols/image_private.h"
#include "symbols/image_view.h"

enum {
    LONG_BRANCH_SIZE = 5, // from the last byte of the opcode
    SHORT_REACH = 130,
};

bool survey_find_extent(const struct survey *survey, uint64_t address, struct extent *extent) {
    size_t above = ARRAY_FIRST_ABOVE(survey->extents, address, address);
    if (above) {
        *extent = survey->extents.items[above - 1];
        if (address - extent->address < extent->size)
            return true;
    }
    *extent = (struct extent){0};
    const struct cfi_table *cfi = image_cfi(survey->image);
    return cfi && cfi_function_range(cfi, address, &extent->address, &extent->size);
}

bool survey_is_cold(const struct survey *survey, const struct extent *extent) {
    if (extent->name_hash)
        return extent->is_cold;
    struct cfi_row row;
    return image_find_row(survey->image, extent->address, &row) && !row.is_signal_frame &&
           (row.cfa_is_expression || row.cfa_register != CFI_RSP || row.cfa_offset != 8);
}

bool survey_may_own(const struct survey *survey, uint64_t entry, const struct extent *cold) {
    size_t index = ARRAY_FIRST_ABOVE(survey->extents, address, entry);
    for (; index && survey->extents.items[index - 1].address == entry; index--)
        if (survey->extents.items[index - 1].name_hash == cold->name_hash)
            return true;
    return !cold->name_hash;
}

bool survey_has_inner_symbol(const struct survey *survey, uint64_t address, uint64_t size) {
    size_t above = ARRAY_FIRST_ABOVE(survey->extents, address, address);
    return above < survey->extents.count && survey->extents.items[above].address - address < size;
}

// Decoding a large library would take seconds, so only the few branches that matter are decoded.
static void scan_segment(struct survey *survey, uint64_t start, uint64_t size) {
    const uint8_t *code = image_bytes_at(survey->image, start, size);
    struct extent around = {0};
    for (uint64_t offset = 1; code && offset + LONG_BRANCH_SIZE <= size; offset++) {
        if ((code[offset] & 0xfe) != 0xe8 && (code[offset - 1] != 0x0f || code[offset] >> 4 != 8))
            continue;
        int32_t displacement;
        memcpy(&displacement, code + offset + 1, sizeof displacement);
        uint64_t source = start + offset;
        uint64_t target = source + LONG_BRANCH_SIZE + (uint64_t)(int64_t)displacement;
        if (target - start >= size)
            continue;
        if (source - around.address >= around.size)
            survey_find_extent(survey, source, &around);
        if (target - around.address >= around.size)
            ARRAY_PUSH(survey->crossings, (struct crossing){target, source});
    }
}

// Some linkers leave zeros in a table of labels, and put its content in the relocations alone.
static void read_pointers(struct survey *survey) {
    struct image *view = image_view_open(survey->image);
    if (!view)
        return;
    struct elf_section section;
    const uint8_t *bytes = elf_file_find_section(&view->file, ".rela.dyn", &section)
                               ? elf_file_section_bytes(&view->file, &section)
                               : NULL;
    Elf64_Rela entry;
    for (size_t index = 0; bytes && index < section.header.sh_size / sizeof entry; index++) {
        memcpy(&entry, bytes + index * sizeof entry, sizeof entry);
        if (ELF64_R_TYPE(entry.r_info) == R_X86_64_RELATIVE)
            ARRAY_PUSH(survey->pointers, (uint64_t)entry.r_addend);
    }
    image_view_close(view);
}

// Of items that begin with an address.
static int compare_addresses(const void *left, const void *right) {
    const uint64_t *first = left, *second = right;
    return ORDER_OF(*first, *second);
}

void survey_make(struct survey *survey, const struct image *image) {
    *survey = (struct survey){.image = image};
    image_list_extents(image, &survey->extents);
    ARRAY_EACH (segment, image->segments) {
        survey->is_position_independent |= !segment->p_vaddr;
        if (segment->p_flags & PF_X)
            scan_segment(survey, segment->p_vaddr, segment->p_filesz);
    }
    if (survey->crossings.count)
        qsort(survey->crossings.items, survey->crossings.count, sizeof(struct crossing),
              compare_addresses);
    read_pointers(survey);
    if (survey->pointers.count)
        qsort(survey->pointers.items, survey->pointers.count, sizeof(uint64_t), compare_addresses);
}

void survey_free(struct survey *survey) {
    free(survey->extents.items);
    free(survey->pointers.items);
    free(survey->crossings.items);
}

// `unknown` is the answer where there is no start to decode from.
static bool is_branch(const struct survey *survey, struct crossing crossing, bool unknown) {
    struct extent extent;
    if (!survey_find_extent(survey, crossing.source, &extent))
        return unknown;
    const uint8_t *code = image_bytes_at(survey->image, extent.address, extent.size);
    struct step step;
    for (uint64_t done = 0; code && done < extent.size; done += step.size) {
        step_decode(code + done, extent.size - done, extent.address + done, &step);
        if (!step.size)
            break;
        if (step.address + step.size > crossing.source)
            return step.target == crossing.target && !step.displacement_offset;
    }
    return unknown;
}

static void find_short_crossings(const struct survey *survey, uint64_t from, uint64_t address,
                                 uint64_t size, crossing_array *found) {
    for (uint64_t source = from; source - from < SHORT_REACH; source++) {
        const uint8_t *code = image_bytes_at(survey->image, source, 2);
        if (!code || (code[0] != 0xeb && code[0] >> 4 != 7 && (code[0] & 0xfc) != 0xe0))
            continue;
        struct crossing crossing = {source + 2 + (uint64_t)(int64_t)(int8_t)code[1], source};
        if (crossing.target - address < size && is_branch(survey, crossing, false))
            ARRAY_PUSH(*found, crossing);
    }
}

void survey_find_crossings(const struct survey *survey, uint64_t address, uint64_t size,
                           crossing_array *found) {
    found->count = 0;
    for (size_t index = ARRAY_FIRST_ABOVE(survey->crossings, target, address - 1);
         index < survey->crossings.count; index++) {
        struct crossing crossing = survey->crossings.items[index];
        if (crossing.target - address >= size)
            break;
        if (crossing.source - address >= size && is_branch(survey, crossing, true))
            ARRAY_PUSH(*found, crossing);
    }
    find_short_crossings(survey, address - SHORT_REACH, address, size, found);
    find_short_crossings(survey, address + size, address, size, found);
}
