#include "symbols/go_table.h"

#include "unwind/cursor.h"

#include <string.h>

static const uint32_t MAGIC_1_18 = 0xfffffff0, MAGIC_1_20 = 0xfffffff1;

// Offsets in the header, in an entry of the index, and in a function's record.
enum {
    HEADER_FUNCTION_COUNT = 8,
    HEADER_CODE = 24,
    HEADER_NAMES = 32,
    HEADER_VALUES = 56,
    HEADER_FUNCTIONS = 64,
    INDEX_RECORD = 4,
    INDEX_ENTRY_SIZE = 8,
    RECORD_NAME = 4,
    RECORD_DEPTHS = 16,
    RECORD_FLAGS_1_18 = 37,
    RECORD_FLAGS_1_20 = 41,
};

enum {
    FLAG_STARTS_STACK = 1,
    FLAG_SWITCHES_STACK = 2,
};

// Zero if it is outside the table.
static uint64_t number_at(const struct go_table *table, uint64_t offset, unsigned size) {
    struct cursor cursor = cursor_at(table->data, table->size, offset);
    return cursor_unsigned(&cursor, size);
}

void go_table_open(struct go_table *table, const uint8_t *data, size_t size, uint64_t code) {
    struct go_table found = {.data = data, .size = size};
    uint64_t magic = number_at(&found, 0, 4), own_code = number_at(&found, HEADER_CODE, 8);
    found.function_count = number_at(&found, HEADER_FUNCTION_COUNT, 8);
    found.functions = number_at(&found, HEADER_FUNCTIONS, 8);
    found.values = number_at(&found, HEADER_VALUES, 8);
    found.code = own_code ? own_code : code;
    found.flags_offset = magic == MAGIC_1_18 ? RECORD_FLAGS_1_18 : RECORD_FLAGS_1_20;
    if ((magic == MAGIC_1_18 || magic == MAGIC_1_20) && found.code && found.function_count < size)
        *table = found;
}

// The entry after the last function's has the end of the code.
static uint64_t start_of(const struct go_table *table, uint64_t function) {
    return table->code + number_at(table, table->functions + function * INDEX_ENTRY_SIZE, 4);
}

// How far the stack pointer is below the return address. The function's list of that has pairs of
// a change, in zigzag form, and the length of code that it holds for.
static bool find_depth(const struct go_table *table, uint64_t record, uint64_t offset,
                       uint32_t *depth) {
    uint64_t list = number_at(table, record + RECORD_DEPTHS, 4);
    struct cursor cursor = cursor_at(table->data, table->size, table->values + list);
    *depth = UINT32_MAX;
    for (uint64_t change; list && (change = cursor_uleb128(&cursor));) {
        *depth += (uint32_t)(change >> 1 ^ -(change & 1));
        uint64_t length = cursor_uleb128(&cursor);
        if (offset < length)
            return *depth < INT32_MAX / 2;
        offset -= length;
    }
    return false;
}

// These two leave a goroutine for good, and begin the scheduler's stack afresh.
static bool enters_scheduler(const struct go_table *table, uint64_t record) {
    uint64_t offset = number_at(table, HEADER_NAMES, 8) + number_at(table, record + RECORD_NAME, 4);
    if (offset >= table->size || !memchr(table->data + offset, '\0', table->size - offset))
        return false;
    const char *name = (const char *)table->data + offset;
    return strcmp(name, "runtime.mcall") == 0 || strcmp(name, "runtime.morestack") == 0;
}

bool go_table_find_row(const struct go_table *table, uint64_t address, struct cfi_row *row) {
    uint64_t low = 0, high = table->function_count;
    if (!high || address < start_of(table, low) || address >= start_of(table, high))
        return false;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        if (start_of(table, middle) <= address)
            low = middle;
        else
            high = middle;
    }
    uint64_t entry = table->functions + low * INDEX_ENTRY_SIZE;
    uint64_t record = table->functions + number_at(table, entry + INDEX_RECORD, 4);
    uint64_t flags = number_at(table, record + table->flags_offset, 1);
    *row = cfi_root_row();
    if (flags & (FLAG_STARTS_STACK | FLAG_SWITCHES_STACK))
        return flags & FLAG_STARTS_STACK || enters_scheduler(table, record);
    uint32_t depth;
    if (!find_depth(table, record, address - start_of(table, low), &depth))
        return false;
    row->cfa_offset = (int32_t)depth + 8;
    row->places[CFI_RIP] = CFI_AT_OFFSET;
    row->values[CFI_RIP] = -8;
    row->places[CFI_RBP] = depth ? CFI_AT_OFFSET : CFI_UNCHANGED;
    row->values[CFI_RBP] = -16;
    return true;
}
