#include "sql/database.h"

#include "sql/diagnosis.h"
#include "sql/store.h"
#include "sql/virtual_table.h"

#include <unistd.h>

#define ONLY_READS "a query can only read: start it with SELECT or WITH"

struct sql_database {
    struct sql_source source;
    struct sql_store store;
    sqlite3_stmt *statement;
};

// These act while they are prepared, or count as reading though they reach other files.
static int authorize(void *state, int action, const char *first, const char *second,
                     const char *schema, const char *trigger) {
    (void)state, (void)first, (void)second, (void)schema, (void)trigger;
    return action == SQLITE_PRAGMA || action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

static int open_connection(const char *path, sqlite3 **connection) {
    return sqlite3_open_v2(path, connection,
                           SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
}

struct sql_database *sql_open(const struct selection *selection, enum trace_measure measure,
                              struct error *error) {
    struct sql_database *database = allocate_zeroed(1, sizeof *database);
    database->source = sql_source_make(selection, measure);
    database->source.is_queried = true;
    database->store.source = &database->source;
    int status = open_connection(":memory:", &database->store.connection);
    sqlite3 *connection = database->store.connection;
    for (const struct sql_table *const *table = sql_tables; *table && !status; table++)
        if ((*table)->is_large)
            status = sql_add_virtual_table(connection, &database->source, *table);
    if (status) {
        error_set(error, "cannot start SQLite: %s", sqlite3_errstr(status));
        sql_close(database);
        return NULL;
    }
    // Else a misspelt column in double quotes would be taken for text.
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_set_authorizer(connection, authorize, NULL);
    return database;
}

void sql_close(struct sql_database *database) {
    if (!database)
        return;
    sqlite3_finalize(database->statement);
    sql_store_clear(&database->store);
    sqlite3_close(database->store.connection);
    sql_source_clear(&database->source);
    free(database);
}

// The small table for want of which the query was refused, or NULL.
static const struct sql_table *find_unloaded(sqlite3 *connection) {
    const char *name = sql_missing_table(connection);
    for (const struct sql_table *const *table = sql_tables; name && *table; table++)
        if (!(*table)->is_large && !sqlite3_stricmp(name, (*table)->name))
            return *table;
    return NULL;
}

static bool has_statement(sqlite3 *connection, const char *text) {
    sqlite3_stmt *statement;
    bool has = sqlite3_prepare_v2(connection, text, -1, &statement, NULL) || statement;
    sqlite3_finalize(statement);
    return has;
}

static bool check_statement(sqlite3 *connection, sqlite3_stmt *statement, const char *rest,
                            const char **fault, struct error *error) {
    if (!statement)
        return error_set(error, "the query is empty");
    if (!sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement))
        return error_set(error, ONLY_READS);
    if (sqlite3_bind_parameter_count(statement))
        return error_set(error, "the query has a parameter, and nothing gives it a value");
    if (!has_statement(connection, rest))
        return true;
    *fault = rest + strspn(rest, " \t\r\n");
    return error_set(error, "a query is one statement; WITH gives names to its steps");
}

sqlite3_stmt *sql_prepare(struct sql_database *database, const char *query, const char **fault,
                          struct error *error) {
    sqlite3 *connection = database->store.connection;
    const struct sql_table *loaded = NULL;
    const char *rest;
    *fault = NULL;
    sqlite3_finalize(database->statement);
    for (int status;
         (status = sqlite3_prepare_v2(connection, query, -1, &database->statement, &rest));) {
        const struct sql_table *table = find_unloaded(connection);
        if (status == SQLITE_AUTH)
            error_set(error, ONLY_READS);
        else if (!table || table == loaded)
            *fault = sql_diagnose(connection, query, error);
        else if (sql_store_table(&database->store, loaded = table, error))
            continue;
        return NULL;
    }
    return check_statement(connection, database->statement, rest, fault, error)
               ? database->statement
               : NULL;
}

const struct caveats *sql_caveats_so_far(const struct sql_database *database) {
    return &database->source.caveats;
}

// SQLite needs a file with a name, and the output may be a pipe. The name goes as soon as both have
// the file open, so nothing is left behind however wick ends.
static FILE *open_scratch(sqlite3 **connection, struct error *error) {
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : P_tmpdir;
    char *path = allocate_format("%s/wick-XXXXXX", folder);
    int descriptor = mkstemp(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!file) {
        error_set(error, "cannot make a temporary file in %s: %m; TMPDIR names another", folder);
    } else if (open_connection(path, connection) ||
               sqlite3_exec(*connection,
                            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                            "PRAGMA user_version = 1",
                            NULL, NULL, NULL)) {
        error_set(error, "cannot make a database in %s: %s", folder, sqlite3_errmsg(*connection));
        fclose(file);
        file = NULL;
    }
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return file;
}

static bool copy_file(FILE *from, FILE *to, struct error *error) {
    char buffer[1 << 16];
    while (!feof(from) && !ferror(from) && !ferror(to))
        fwrite(buffer, 1, fread(buffer, 1, sizeof buffer, from), to);
    return !ferror(from) || error_set(error, "cannot read the temporary database: %m");
}

bool sql_write(const struct selection *selection, enum trace_measure measure, FILE *stream,
               uint64_t *rows, struct caveats *caveats, struct error *error) {
    struct sql_source source = sql_source_make(selection, measure);
    struct sql_store store = {.source = &source};
    FILE *scratch = open_scratch(&store.connection, error);
    bool written = scratch;
    for (const struct sql_table *const *table = sql_tables; *table && written; table++)
        written = sql_store_table(&store, *table, error);
    *rows = store.rows;
    sql_store_clear(&store);
    sqlite3_close(store.connection);
    written = written && copy_file(scratch, stream, error);
    if (scratch)
        fclose(scratch);
    caveats_add_all(caveats, &source.caveats);
    sql_source_clear(&source);
    return written;
}
