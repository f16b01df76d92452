// Stores rows column by column, which puts like values side by side for the compressor. One schema
// drives writing, reading and the check of every reference. Private to this layer.
#pragma once

#include "base/bytes.h"
#include "trace/model.h"

enum column_coding {
    CODING_PLAIN = 0,
    CODING_DELTA = 1, // zigzag of the difference from the row before
};

struct column {
    uint8_t offset, width, coding;
    uint8_t target; // the table that the values are rows of, if any
};

enum {
    SCHEMA_MAX_COLUMNS = 10
};

// A column's number in the file is its position here: add columns at the end only.
struct schema {
    const char *name;
    size_t row_size;
    bool keyed; // the first column is the row's number, and a later row replaces an earlier one
    struct column columns[SCHEMA_MAX_COLUMNS];
};

// NULL for a table that this version does not know. Strings, memory and the end have no columns.
const struct schema *schema_of(unsigned table);

void columns_encode(const struct schema *schema, const void *rows, size_t count, byte_array *out);

// Fills `count` rows. Fails on malformed data, and on a reference that is not below
// `limits[target]`.
bool columns_decode(const struct schema *schema, struct byte_reader payload, void *rows,
                    size_t count, const size_t limits[TABLE_LIMIT]);
