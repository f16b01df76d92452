// The answer to an SQL query, the tables that one can ask, and the place of a mistake.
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

void sql_print_schema(const struct terminal *terminal);
void sql_print_schema_json(FILE *stream);

// The line of the query that `fault` is in, with a mark under it.
void sql_print_fault(FILE *stream, const char *query, const char *fault);
