#include "trace/columns.h"

enum {
    TILE_ROWS = 256 // all columns of so many rows are decoded while the rows are in the cache
};

static uint64_t load(const uint8_t *field, unsigned width) {
    return width == sizeof(uint32_t) ? *(const uint32_t *)field : *(const uint64_t *)field;
}

static bool all_zero(const struct column *column, const uint8_t *rows, size_t size, size_t count) {
    for (size_t row = 0; row < count; row++)
        if (load(rows + row * size + column->offset, column->width))
            return false;
    return true;
}

static void encode_column(const struct column *column, const uint8_t *rows, size_t size,
                          size_t count, byte_array *out) {
    uint64_t previous = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t value = load(rows + row * size + column->offset, column->width);
        bytes_append_varint(out, column->coding == CODING_DELTA
                                     ? zigzag_encode((int64_t)(value - previous))
                                     : value);
        previous = value;
    }
}

void columns_encode(const struct schema *schema, const void *rows, size_t count, byte_array *out) {
    byte_array values = {0};
    for (unsigned number = 0; number < SCHEMA_MAX_COLUMNS; number++) {
        const struct column *column = &schema->columns[number];
        // The first column is always there, so that a block's size bounds its number of rows.
        if (!column->width || (number && all_zero(column, rows, schema->row_size, count)))
            continue;
        values.count = 0;
        encode_column(column, rows, schema->row_size, count, &values);
        bytes_append_varint(out, number);
        bytes_append_varint(out, column->coding);
        bytes_append_varint(out, values.count);
        bytes_append(out, values.items, values.count);
    }
    free(values.items);
}

// Most values take one or two bytes, in an order that the branch predictor cannot learn.
static inline uint64_t read_value(struct byte_reader *values) {
    if (values->end - values->next < 2 || values->next[0] & values->next[1] & 0x80)
        return bytes_read_varint(values);
    uint64_t low = values->next[0], is_longer = low >> 7;
    uint64_t value = (low & 0x7f) | (values->next[1] * is_longer) << 7;
    values->next += 1 + is_longer;
    return value;
}

// How far one column has been decoded.
struct column_cursor {
    struct byte_reader values;
    uint64_t value, largest;
    bool is_present, is_delta;
};

__attribute__((always_inline)) static inline bool decode_values(struct column_cursor *cursor,
                                                                uint8_t *field, size_t size,
                                                                size_t count, bool is_delta,
                                                                bool is_narrow) {
    struct byte_reader values = cursor->values; // copies stay in registers
    uint64_t value = cursor->value, highest = 0;
    for (; count--; field += size) {
        uint64_t stored = read_value(&values);
        value = is_delta ? value + (uint64_t)zigzag_decode(stored) : stored;
        if (is_narrow) {
            highest = value > highest ? value : highest;
            *(uint32_t *)field = (uint32_t)value;
        } else {
            *(uint64_t *)field = value;
        }
    }
    cursor->values = values;
    cursor->value = value;
    return highest <= cursor->largest;
}

// Each call has constant arguments, and so gets a loop of its own.
static bool decode_column(const struct column *column, struct column_cursor *cursor, uint8_t *rows,
                          size_t size, size_t count) {
    uint8_t *field = rows + column->offset;
    if (column->width == sizeof(uint32_t))
        return cursor->is_delta ? decode_values(cursor, field, size, count, true, true)
                                : decode_values(cursor, field, size, count, false, true);
    return cursor->is_delta ? decode_values(cursor, field, size, count, true, false)
                            : decode_values(cursor, field, size, count, false, false);
}

static bool find_columns(const struct schema *schema, struct byte_reader payload,
                         const size_t limits[TABLE_LIMIT], struct column_cursor *cursors) {
    while (payload.next < payload.end && !payload.failed) {
        uint64_t number = bytes_read_varint(&payload);
        uint64_t coding = bytes_read_varint(&payload);
        struct byte_reader values = bytes_read_sized(&payload);
        if (number >= SCHEMA_MAX_COLUMNS || !schema->columns[number].width)
            continue; // added by a later release
        if (coding > CODING_DELTA)
            return false;
        uint8_t target = schema->columns[number].target;
        cursors[number] = (struct column_cursor){
            values, 0, target ? limits[target] - 1 : UINT32_MAX, true, coding == CODING_DELTA};
    }
    return !payload.failed;
}

bool columns_decode(const struct schema *schema, struct byte_reader payload, void *rows,
                    size_t count, const size_t limits[TABLE_LIMIT]) {
    struct column_cursor cursors[SCHEMA_MAX_COLUMNS] = {0};
    if (!find_columns(schema, payload, limits, cursors))
        return false;
    for (size_t first = 0; first < count; first += TILE_ROWS) {
        size_t length = count - first < TILE_ROWS ? count - first : TILE_ROWS;
        uint8_t *tile = (uint8_t *)rows + first * schema->row_size;
        memset(tile, 0, length * schema->row_size);
        for (unsigned number = 0; number < SCHEMA_MAX_COLUMNS; number++)
            if (cursors[number].is_present &&
                !decode_column(&schema->columns[number], &cursors[number], tile, schema->row_size,
                               length))
                return false;
    }
    for (const struct column_cursor *cursor = cursors; cursor < cursors + SCHEMA_MAX_COLUMNS;
         cursor++)
        if (cursor->values.failed || cursor->values.next != cursor->values.end)
            return false;
    return true;
}
