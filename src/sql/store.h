// Copies tables into an ordinary SQLite database. Private to this layer.
#pragma once

#include "sql/scan.h"

#include <sqlite3.h>

// A large table repeats its texts, of which a stack may have kilobytes. So it is stored as _NAME,
// with numbers into the table _texts, and NAME is a view. Zero all but the first two to start.
struct sql_store {
    sqlite3 *connection;
    struct sql_source *source;
    sqlite3_stmt *add_text;
    struct map text_numbers; // by hash
    uint64_t rows;
};

bool sql_store_table(struct sql_store *store, const struct sql_table *table, struct error *error);
void sql_store_clear(struct sql_store *store);
