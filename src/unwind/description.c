#include "unwind/description.h"

#include <dwarf.h>

uint64_t description_pointer(const struct cfi_table *table, struct cursor *cursor,
                             unsigned encoding) {
    uint64_t base = 0;
    if ((encoding & 0x70) == DW_EH_PE_pcrel)
        base = table->address + (uint64_t)(cursor->next - table->data);
    switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return base + cursor_unsigned(cursor, 8);
    case DW_EH_PE_udata4:
        return base + cursor_unsigned(cursor, 4);
    case DW_EH_PE_sdata4:
        return base + (uint64_t)cursor_signed(cursor, 4);
    case DW_EH_PE_udata2:
        return base + cursor_unsigned(cursor, 2);
    case DW_EH_PE_sdata2:
        return base + (uint64_t)cursor_signed(cursor, 2);
    case DW_EH_PE_uleb128:
        return base + cursor_uleb128(cursor);
    case DW_EH_PE_sleb128:
        return base + cursor_sleb128(cursor);
    default:
        cursor->failed = true;
        return 0;
    }
}

static struct cursor entry_at(const struct cfi_table *table, uint64_t offset) {
    struct cursor cursor = cursor_at(table->data, table->size, offset);
    return cursor_take(&cursor, cursor_unsigned(&cursor, 4));
}

struct common_entry {
    unsigned pointer_encoding;
    bool has_augmentation_data;
    unsigned table_encoding;
};

static bool read_augmentation(const struct cfi_table *table, const uint8_t *letters,
                              struct cursor data, struct common_entry *common,
                              struct description *description) {
    for (; *letters; letters++) {
        if (*letters == 'R')
            common->pointer_encoding = (unsigned)cursor_unsigned(&data, 1);
        else if (*letters == 'P')
            description_pointer(table, &data, (unsigned)cursor_unsigned(&data, 1));
        else if (*letters == 'L')
            common->table_encoding = (unsigned)cursor_unsigned(&data, 1);
        else if (*letters == 'S')
            description->is_signal_frame = true;
        else
            return false;
    }
    return !data.failed;
}

static bool read_common(const struct cfi_table *table, uint64_t offset, struct common_entry *common,
                        struct description *description) {
    struct cursor entry = entry_at(table, offset);
    uint64_t identifier = cursor_unsigned(&entry, 4);
    cursor_unsigned(&entry, 1); // the version; they differ only for register numbers above 127
    const uint8_t *letters = entry.next;
    while (cursor_unsigned(&entry, 1))
        continue;
    description->code_alignment = cursor_uleb128(&entry);
    description->data_alignment = cursor_sleb128(&entry);
    // The return address's column. Julia names another for a task's first function, as one more way
    // to end the stack, but has rules for the usual one as well.
    cursor_uleb128(&entry);
    if (identifier || entry.failed)
        return false;
    *common = (struct common_entry){DW_EH_PE_absptr, *letters == 'z', DW_EH_PE_omit};
    if (*letters &&
        (*letters != 'z' ||
         !read_augmentation(table, letters + 1, cursor_take(&entry, cursor_uleb128(&entry)), common,
                            description)))
        return false;
    description->common_program = entry;
    return true;
}

static bool read_description(const struct cfi_table *table, uint64_t offset,
                             struct description *description) {
    *description = (struct description){0};
    struct cursor entry = entry_at(table, offset);
    uint64_t distance = cursor_unsigned(&entry, 4);
    struct common_entry common;
    if (!distance || !read_common(table, offset + 4 - distance, &common, description))
        return false;
    description->start = description_pointer(table, &entry, common.pointer_encoding);
    description->size = description_pointer(table, &entry, common.pointer_encoding & 0x0f);
    if (common.has_augmentation_data) {
        struct cursor data = cursor_take(&entry, cursor_uleb128(&entry)), raw = data;
        // Zero means none, even where it would be relative.
        if (common.table_encoding != DW_EH_PE_omit &&
            description_pointer(table, &raw, common.table_encoding & 0x0f))
            description->exception_table = description_pointer(table, &data, common.table_encoding);
    }
    description->program = entry;
    return !entry.failed;
}

static bool scan(const struct cfi_table *table, uint64_t address, struct description *found) {
    for (uint64_t offset = 0; offset < table->size;) {
        struct cursor entry = entry_at(table, offset);
        if (entry.failed)
            break;
        if (read_description(table, offset, found) && address - found->start < found->size)
            return true;
        offset = (uint64_t)(entry.end - table->data);
    }
    return false;
}

bool description_find(const struct cfi_table *table, uint64_t address, struct description *found) {
    if (!table->index)
        return scan(table, address, found);
    int64_t wanted = (int64_t)(address - table->index_base);
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->index[middle].function <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return false;
    uint64_t entry = table->index_base + (uint64_t)table->index[low - 1].description;
    return read_description(table, entry - table->address, found) &&
           address - found->start < found->size;
}

bool cfi_function_range(const struct cfi_table *table, uint64_t address, uint64_t *start,
                        uint64_t *size) {
    struct description description;
    if (!description_find(table, address, &description))
        return false;
    *start = description.start;
    *size = description.size;
    return true;
}

bool cfi_use_header(struct cfi_table *table, const uint8_t *header, size_t size, uint64_t address) {
    struct cursor cursor = cursor_at(header, size, 0);
    uint64_t version = cursor_unsigned(&cursor, 1);
    unsigned start_encoding = (unsigned)cursor_unsigned(&cursor, 1);
    unsigned count_encoding = (unsigned)cursor_unsigned(&cursor, 1);
    // Every linker writes the search table in this one encoding, or not at all.
    if (version != 1 || cursor_unsigned(&cursor, 1) != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;
    description_pointer(table, &cursor, start_encoding & 0x0f);
    uint64_t count = description_pointer(table, &cursor, count_encoding & 0x0f);
    if (cursor.failed || count > (size_t)(cursor.end - cursor.next) / sizeof *table->index ||
        (uintptr_t)cursor.next % _Alignof(struct cfi_index_entry))
        return false;
    table->index = (const struct cfi_index_entry *)cursor.next;
    table->count = count;
    table->index_base = address;
    return true;
}

size_t cfi_list_functions(const struct cfi_table *table, struct cfi_index_entry *entries,
                          size_t capacity) {
    size_t count = 0;
    for (uint64_t offset = 0; offset < table->size;) {
        struct cursor entry = entry_at(table, offset);
        if (entry.failed)
            break;
        struct description description;
        if (read_description(table, offset, &description) && description.size) {
            if (count < capacity)
                entries[count] = (struct cfi_index_entry){
                    (int32_t)(description.start - table->address), (int32_t)offset};
            count++;
        }
        offset = (uint64_t)(entry.end - table->data);
    }
    return count;
}
