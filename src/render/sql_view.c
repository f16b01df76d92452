#include "render/sql_view.h"

#include "base/interner.h"
#include "base/text.h"
#include "formats/json.h"
#include "render/table.h"
#include "sql/schema.h"

#include <math.h>

enum {
    FAULT_CONTEXT = 50, // bytes on each side
};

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

static void print_columns(const struct terminal *terminal, const struct sql_column *columns) {
    static const struct table_column layout[] = {
        {.title = "", .style = STYLE_STRONG}, {.title = "", .style = STYLE_FAINT}, {.title = ""}};
    struct table table = {layout, COUNT_OF(layout), .indent = 2, .hides_titles = true};
    for (; columns->name; columns++) {
        table_add(&table, "%s", columns->name);
        table_add(&table, "%s", sql_type_name(columns->type));
        table_add(&table, "%s", columns->help);
    }
    table_finish(&table, terminal);
}

void sql_print_schema(const struct terminal *terminal) {
    fputs("Times and durations are nanoseconds; times count from the start of the recording.\n",
          terminal->stream);
    for (const struct sql_table *const *table = sql_tables; *table; table++) {
        terminal_title(terminal, (*table)->name, allocate_copy((*table)->help));
        print_columns(terminal, (*table)->columns);
        for (unsigned group = 0; group < (*table)->groups; group++)
            fprintf(terminal->stream, "%s%s%s", group ? ", " : "  and the columns of ",
                    sql_groups[group].name, group + 1 == (*table)->groups ? "\n" : "");
    }
    for (enum sql_group group = 0; group < GROUP_COUNT; group++) {
        terminal_title(terminal, "The columns of", allocate_copy(sql_groups[group].name));
        print_columns(terminal, sql_groups[group].columns);
    }
}

void sql_print_schema_json(FILE *stream) {
    struct json *json = json_begin(stream);
    json_open_array(json, NULL);
    for (const struct sql_table *const *table = sql_tables; *table; table++) {
        const struct sql_column *column;
        for (size_t index = 0; (column = sql_table_column(*table, index)); index++) {
            json_open_object(json, NULL);
            json_text(json, "table", (*table)->name);
            json_text(json, "column", column->name);
            json_text(json, "type", sql_type_name(column->type));
            json_text(json, "description", column->help);
            json_close_object(json);
        }
    }
    json_close_array(json);
    json_end(json);
}

static char *printable_part(const char *text, size_t length) {
    char *part = allocate_format("%.*s", (int)length, text);
    char *printable = text_printable(part);
    free(part);
    return printable;
}

void sql_print_fault(FILE *stream, const char *query, const char *fault) {
    unsigned line = 1;
    const char *start = query;
    for (const char *next = query; next < fault; next++) {
        if (*next == '\n' && next[1]) {
            line++;
            start = next + 1;
        }
    }
    bool is_cut = fault - start > FAULT_CONTEXT;
    if (is_cut)
        start = fault - FAULT_CONTEXT;
    size_t rest = strcspn(fault, "\r\n");
    char *before = printable_part(start, (size_t)(fault - start));
    char *after = printable_part(fault, rest > FAULT_CONTEXT ? FAULT_CONTEXT : rest);
    int indent = fprintf(stream, "%4u | %s", line, is_cut ? "..." : "");
    fprintf(stream, "%s%s%s\n%*s^\n", before, after, rest > FAULT_CONTEXT ? "..." : "",
            indent + (int)text_width(before), "");
    free(before);
    free(after);
}
