#include "relocate/landing_pads.h"

#include "symbols/image_private.h"
#include "unwind/description.h"

#include <dwarf.h>

// The table does not say how long it is, so it gets the rest of its segment.
static bool open_table(const struct image *image, uint64_t address, struct cfi_table *table) {
    ARRAY_EACH (segment, image->segments) {
        if (address - segment->p_vaddr >= segment->p_filesz)
            continue;
        uint64_t size = segment->p_vaddr + segment->p_filesz - address;
        *table = (struct cfi_table){
            .data = image_bytes_at(image, address, size), .size = size, .address = address};
        return table->data;
    }
    return false;
}

bool landing_pads_find(const struct image *image, uint64_t address, landing_pad_array *pads) {
    struct description description;
    if (!image_cfi(image) || !description_find(image_cfi(image), address, &description) ||
        !description.exception_table)
        return true;
    struct cfi_table table;
    if (!open_table(image, description.exception_table, &table))
        return false;
    struct cursor header = cursor_at(table.data, table.size, 0);
    unsigned encoding = (unsigned)cursor_unsigned(&header, 1);
    uint64_t base = encoding == DW_EH_PE_omit ? description.start
                                              : description_pointer(&table, &header, encoding);
    if (cursor_unsigned(&header, 1) != DW_EH_PE_omit)
        cursor_uleb128(&header); // where the types are
    encoding = (unsigned)cursor_unsigned(&header, 1);
    struct cursor sites = cursor_take(&header, cursor_uleb128(&header));
    while (cursor_has_more(&sites)) {
        uint64_t start = description_pointer(&table, &sites, encoding);
        uint64_t size = description_pointer(&table, &sites, encoding);
        uint64_t pad = description_pointer(&table, &sites, encoding);
        cursor_uleb128(&sites); // the action
        if (pad)
            ARRAY_PUSH(*pads, (struct landing_pad){base + pad, description.start + start, size});
    }
    return !sites.failed;
}
