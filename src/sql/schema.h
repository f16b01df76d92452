// The tables that docs/sql.md describes. Their names and columns are a contract: add, never change.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum sql_type {
    SQL_NULL,
    SQL_INTEGER,
    SQL_NUMBER, // whole, unless an imported file has fractions
    SQL_TEXT,
};

// What a condition on the column lets a scan skip.
enum sql_role {
    ROLE_NONE,
    ROLE_KIND,
    ROLE_TIME,
    ROLE_ID,
};

struct sql_column {
    const char *name; // NULL ends a list
    enum sql_type type;
    enum sql_role role;
    const char *help;
    const char *formula; // over the other columns, which spares a file from storing it
};

// Columns that several tables have after their own, so that most questions need no join.
enum sql_group {
    GROUP_CODE,
    GROUP_PROCESS,
    GROUP_THREAD,
    GROUP_COUNT
};

struct sql_shared_columns {
    const char *name;
    const struct sql_column *columns;
};

struct sql_scan;

struct sql_table {
    const char *name, *help;
    const struct sql_column *columns;
    unsigned groups; // it has the first so many
    bool is_large;   // so it is read from the recording as it is scanned, and never loaded
    // Goes to the next row. Returns false at the end, and after sql_scan_fail.
    bool (*next)(struct sql_scan *scan);
    void (*release)(void *state); // what `next` allocated besides the scan's state itself
};

extern const struct sql_shared_columns sql_groups[GROUP_COUNT];
extern const struct sql_table *const sql_tables[]; // ends in NULL

// Counts through its own columns and then the shared ones. NULL after the last.
const struct sql_column *sql_table_column(const struct sql_table *table, size_t index);

const char *sql_type_name(enum sql_type type);
