#include "sql/store.h"

#include <xxhash.h>

static bool fail(const struct sql_store *store, const struct sql_table *table,
                 struct error *error) {
    return error_set(error, "cannot make the table %s: %s", table->name,
                     sqlite3_errmsg(store->connection));
}

static bool is_numbered(const struct sql_table *table, const struct sql_column *column) {
    return table->is_large && column->type == SQL_TEXT;
}

static void declare_table(sqlite3_str *text, const struct sql_table *table) {
    sqlite3_str_appendf(text, "CREATE TABLE %s%s(", table->is_large ? "_" : "", table->name);
    const struct sql_column *column;
    for (size_t index = 0; (column = sql_table_column(table, index)); index++)
        if (!column->formula)
            sqlite3_str_appendf(
                text, "%s\n  \"%w\" %s%s", index ? "," : "", column->name,
                sql_type_name(is_numbered(table, column) ? SQL_INTEGER : column->type),
                column->role == ROLE_ID ? " PRIMARY KEY" : "");
    sqlite3_str_appendall(text, ");");
}

// SQLite looks up only the texts that a query uses.
static void declare_view(sqlite3_str *text, const struct sql_table *table) {
    sqlite3_str_appendf(text, "CREATE VIEW %s AS SELECT", table->name);
    const struct sql_column *column;
    for (size_t index = 0; (column = sql_table_column(table, index)); index++)
        sqlite3_str_appendf(text, "%s %s%s\"%w\"", index ? "," : "",
                            column->formula ? column->formula : "", column->formula ? " AS " : "",
                            column->name);
    sqlite3_str_appendall(text, "\nFROM (SELECT");
    for (size_t index = 0; (column = sql_table_column(table, index)); index++)
        if (!column->formula)
            sqlite3_str_appendf(
                text,
                is_numbered(table, column)
                    ? "%s\n  (SELECT text FROM _texts WHERE number = \"%w\") AS \"%w\""
                    : "%s\n  \"%w\"",
                index ? "," : "", column->name, column->name);
    sqlite3_str_appendf(text, "\nFROM _%s);", table->name);
}

static bool create(struct sql_store *store, const struct sql_table *table) {
    sqlite3_str *text = sqlite3_str_new(store->connection);
    declare_table(text, table);
    if (table->is_large) {
        sqlite3_str_appendall(
            text, "CREATE TABLE IF NOT EXISTS _texts(number INTEGER PRIMARY KEY, text TEXT);");
        declare_view(text, table);
    }
    char *statements = sqlite3_str_finish(text);
    bool created = statements && !sqlite3_exec(store->connection, statements, NULL, NULL, NULL);
    sqlite3_free(statements);
    return created && (!table->is_large || store->add_text ||
                       !sqlite3_prepare_v2(store->connection, "INSERT INTO _texts VALUES(NULL, ?)",
                                           -1, &store->add_text, NULL));
}

static bool run(sqlite3_stmt *statement) {
    sqlite3_step(statement);
    return sqlite3_reset(statement) == SQLITE_OK;
}

static bool bind_value(sqlite3_stmt *statement, int index, struct sql_value value) {
    switch (value.type) {
    case SQL_INTEGER:
        return !sqlite3_bind_int64(statement, index, value.integer);
    case SQL_NUMBER:
        return !sqlite3_bind_double(statement, index, value.number);
    case SQL_TEXT:
        return !sqlite3_bind_text64(statement, index, value.text, value.length, SQLITE_TRANSIENT,
                                    SQLITE_UTF8);
    default:
        return !sqlite3_bind_null(statement, index);
    }
}

// Replaces a text by its number.
static bool number_text(struct sql_store *store, struct sql_value *value) {
    uint64_t hash = XXH3_64bits(value->text, value->length);
    uint64_t number = map_get(&store->text_numbers, hash);
    if (!number) {
        if (!bind_value(store->add_text, 1, *value) || !run(store->add_text))
            return false;
        number = (uint64_t)sqlite3_last_insert_rowid(store->connection);
        map_put(&store->text_numbers, hash, number);
    }
    *value = sql_unsigned(number);
    return true;
}

struct insertion {
    sqlite3_stmt *statement;
    struct sql_column_place places[SQL_MOST_COLUMNS];
    int count;
};

static bool prepare(const struct sql_store *store, const struct sql_table *table,
                    struct insertion *insertion) {
    sqlite3_str *text = sqlite3_str_new(store->connection);
    sqlite3_str_appendf(text, "INSERT INTO %s%s VALUES(", table->is_large ? "_" : "", table->name);
    struct sql_column_place place;
    for (size_t index = 0; (place = sql_column_find(table, index)).column; index++) {
        if (place.column->formula)
            continue;
        sqlite3_str_appendall(text, index ? ", ?" : "?");
        insertion->places[insertion->count++] = place;
    }
    sqlite3_str_appendall(text, ")");
    char *statement = sqlite3_str_finish(text);
    int status = sqlite3_prepare_v2(store->connection, statement, -1, &insertion->statement, NULL);
    sqlite3_free(statement);
    return status == SQLITE_OK;
}

static bool insert(struct sql_store *store, struct sql_scan *scan,
                   const struct insertion *insertion) {
    for (int index = 0; index < insertion->count; index++) {
        struct sql_value value = sql_scan_value(scan, insertion->places[index]);
        if (scan->table->is_large && value.type == SQL_TEXT && !number_text(store, &value))
            return false;
        if (!bind_value(insertion->statement, index + 1, value))
            return false;
    }
    store->rows++;
    return run(insertion->statement);
}

bool sql_store_table(struct sql_store *store, const struct sql_table *table, struct error *error) {
    struct sql_scan scan = {.source = store->source, .table = table, .bounds = SQL_UNBOUNDED};
    struct insertion insertion = {0};
    bool stored = !sqlite3_exec(store->connection, "BEGIN", NULL, NULL, NULL) &&
                  create(store, table) && prepare(store, table, &insertion);
    while (stored && table->next(&scan))
        stored = insert(store, &scan, &insertion);
    if (scan.failed) {
        *error = scan.error;
        stored = false;
    } else if (!stored || sqlite3_exec(store->connection, "COMMIT", NULL, NULL, NULL)) {
        stored = fail(store, table, error);
    }
    sqlite3_finalize(insertion.statement);
    sql_scan_clear(&scan);
    return stored;
}

void sql_store_clear(struct sql_store *store) {
    sqlite3_finalize(store->add_text);
    map_clear(&store->text_numbers);
}
