#include "render/sql/sql_view.h"

#include "base/interner.h"
#include "base/text.h"
#include "formats/json.h"
#include "render/table.h"

#include <math.h>

struct answer {
    sqlite3_stmt *statement;
    int width;
    FILE *stream;
    struct interner titles;
    struct table_column *columns;
    struct table table;
    struct json *json;
};

// The caller frees it. Bytes come as hexadecimal digits.
static char *spell(sqlite3_stmt *statement, int column) {
    if (sqlite3_column_type(statement, column) != SQLITE_BLOB) {
        const unsigned char *text = sqlite3_column_text(statement, column);
        return allocate_copy(text ? (const char *)text : "");
    }
    const uint8_t *bytes = sqlite3_column_blob(statement, column);
    size_t size = (size_t)sqlite3_column_bytes(statement, column);
    char *digits = allocate_zeroed(size + 1, 2);
    for (size_t index = 0; index < size; index++)
        snprintf(digits + 2 * index, 3, "%02x", bytes[index]);
    return digits;
}

// JSON would lose one of two values under one key, so a name that comes again is NAME:2.
static void name_columns(struct answer *answer) {
    for (int column = 0; column < answer->width; column++) {
        const char *name = sqlite3_column_name(answer->statement, column);
        char *title = allocate_copy(name);
        for (unsigned repeat = 2; interner_add(&answer->titles, title) <= (uint32_t)column;
             repeat++) {
            free(title);
            title = allocate_format("%s:%u", name, repeat);
        }
        free(title);
        answer->columns[column].title = answer->titles.texts.items[column];
    }
}

static void add_cell(struct answer *answer, int column, int type, const char *text) {
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        answer->columns[column].is_number = !answer->columns[column].shorten;
    else if (type != SQLITE_NULL)
        answer->columns[column] =
            (struct table_column){answer->columns[column].title, .shorten = text_cut};
    // The table would leave out a column that has only empty cells.
    table_add(&answer->table, "%s", type == SQLITE_NULL ? "-" : *text ? text : "''");
}

static void add_field(const struct answer *answer, int column, const char *text) {
    char *printable = text_printable(text);
    fputs(printable, answer->stream);
    fputc(column + 1 < answer->width ? '\t' : '\n', answer->stream);
    free(printable);
}

static void add_member(const struct answer *answer, int column, int type, const char *text) {
    const char *key = answer->columns[column].title;
    if (type == SQLITE_TEXT || type == SQLITE_BLOB)
        json_text(answer->json, key, text);
    else if (type == SQLITE_NULL || !isfinite(sqlite3_column_double(answer->statement, column)))
        json_text(answer->json, key, NULL);
    else
        json_verbatim(answer->json, key, text);
}

static void add_row(struct answer *answer, enum sql_form form) {
    if (form == SQL_AS_JSON)
        json_open_object(answer->json, NULL);
    for (int column = 0; column < answer->width; column++) {
        int type = sqlite3_column_type(answer->statement, column);
        char *text = spell(answer->statement, column);
        if (form == SQL_AS_JSON)
            add_member(answer, column, type, text);
        else if (form == SQL_AS_LINES)
            add_field(answer, column, text);
        else
            add_cell(answer, column, type, text);
        free(text);
    }
    if (form == SQL_AS_JSON)
        json_close_object(answer->json);
}

bool sql_print_rows(FILE *stream, sqlite3_stmt *statement, struct sql_printing *printing,
                    struct error *error) {
    struct answer answer = {statement, sqlite3_column_count(statement), .stream = stream};
    answer.columns = allocate_zeroed((size_t)answer.width, sizeof *answer.columns);
    answer.table = (struct table){answer.columns, .column_count = (size_t)answer.width};
    int status = sqlite3_step(statement);
    // Only now, since it ends the line of progress, and the first row is often all the work.
    struct terminal terminal = terminal_open(stream);
    if (printing->form == SQL_AS_JSON && (status == SQLITE_ROW || status == SQLITE_DONE)) {
        answer.json = json_begin(stream);
        json_open_array(answer.json, NULL);
    }
    name_columns(&answer);
    for (; status == SQLITE_ROW && printing->rows < printing->limit && !ferror(stream);
         status = sqlite3_step(statement)) {
        add_row(&answer, printing->form);
        printing->rows++;
    }
    printing->has_more = status == SQLITE_ROW && printing->rows == printing->limit;
    bool succeeded = status == SQLITE_ROW || status == SQLITE_DONE ||
                     error_set(error, "%s", sqlite3_errmsg(sqlite3_db_handle(statement)));
    if (answer.json && succeeded)
        json_close_array(answer.json);
    if (answer.json)
        json_end(answer.json);
    table_finish(&answer.table, &terminal);
    interner_clear(&answer.titles);
    free(answer.columns);
    return succeeded;
}
