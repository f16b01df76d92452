#include "trace/columns.h"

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

static bool decode_column(const struct column *column, uint64_t coding, struct byte_reader values,
                          uint8_t *rows, size_t size, size_t count, uint64_t largest) {
    uint64_t value = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t stored = bytes_read_varint(&values);
        value = coding == CODING_DELTA ? value + (uint64_t)zigzag_decode(stored) : stored;
        if (value > largest)
            return false;
        uint8_t *field = rows + row * size + column->offset;
        if (column->width == sizeof(uint32_t))
            *(uint32_t *)field = (uint32_t)value;
        else
            *(uint64_t *)field = value;
    }
    return !values.failed && values.next == values.end;
}

bool columns_decode(const struct schema *schema, struct byte_reader payload, void *rows,
                    size_t count, const size_t limits[TABLE_LIMIT]) {
    while (payload.next < payload.end && !payload.failed) {
        uint64_t number = bytes_read_varint(&payload);
        uint64_t coding = bytes_read_varint(&payload);
        struct byte_reader values = bytes_read_sized(&payload);
        if (number >= SCHEMA_MAX_COLUMNS || !schema->columns[number].width)
            continue; // added by a later release
        const struct column *column = &schema->columns[number];
        uint64_t largest = column->width == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
        if (column->target)
            largest = limits[column->target] - 1;
        if (coding > CODING_DELTA ||
            !decode_column(column, coding, values, rows, schema->row_size, count, largest))
            return false;
    }
    return !payload.failed;
}
