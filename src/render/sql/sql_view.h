// The answer to an SQL query, as a table, as lines or as JSON.
#pragma once

#include "base/error.h"
#include "render/terminal.h"

#include <sqlite3.h>

enum sql_form {
    SQL_AS_TABLE,
    SQL_AS_LINES, // values between tabs, whole and without titles
    SQL_AS_JSON,
};

struct sql_printing {
    enum sql_form form;
    size_t limit;
    size_t rows;   // that were printed
    bool has_more; // than the limit
};

// Runs the statement. JSON is left unclosed if that fails, so that a part cannot pass for all.
bool sql_print_rows(FILE *stream, sqlite3_stmt *statement, struct sql_printing *printing,
                    struct error *error);
