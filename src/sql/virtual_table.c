#include "sql/virtual_table.h"

enum {
    MOST_BOUNDS = 16
};

// A plan is a text with one of these for each of its arguments.
enum bound {
    BOUND_NONE,
    BOUND_KIND = 'k',
    BOUND_ID = 'i',
    BOUND_EARLIEST = '>',
    BOUND_LATEST = '<',
    BOUND_TIME = '=',
};

struct virtual_table {
    sqlite3_vtab base;
    struct sql_source *source;
    const struct sql_table *table;
    struct sql_column_place places[SQL_MOST_COLUMNS];
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct sql_scan scan;
    bool has_row;
};

static int connect_table(sqlite3 *connection, void *context, int argc, const char *const *argv,
                         sqlite3_vtab **result, char **message) {
    (void)argc, (void)argv, (void)message;
    struct virtual_table *virtual = context;
    sqlite3_str *text = sqlite3_str_new(connection);
    sqlite3_str_appendall(text, "CREATE TABLE x(");
    for (size_t index = 0; (virtual->places[index] = sql_column_find(virtual->table, index)).column;
         index++) {
        const struct sql_column *column = virtual->places[index].column;
        sqlite3_str_appendf(text, "%s\"%w\" %s", index ? ", " : "", column->name,
                            sql_type_name(column->type));
    }
    sqlite3_str_appendall(text, ")");
    char *declaration = sqlite3_str_finish(text);
    int status = declaration ? sqlite3_declare_vtab(connection, declaration) : SQLITE_NOMEM;
    sqlite3_free(declaration);
    *result = &virtual->base;
    return status;
}

// The module owns the table.
static int disconnect_table(sqlite3_vtab *base) {
    (void)base;
    return SQLITE_OK;
}

static enum bound bound_of(const struct virtual_table *virtual, sqlite3_index_info *plan,
                           int index) {
    const struct sqlite3_index_constraint *constraint = &plan->aConstraint[index];
    if (!constraint->usable || constraint->iColumn < 0)
        return BOUND_NONE;
    enum sql_role role = virtual->places[constraint->iColumn].column->role;
    switch (constraint->op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        if (role == ROLE_KIND)
            return sqlite3_stricmp(sqlite3_vtab_collation(plan, index), "BINARY") ? BOUND_NONE
                                                                                  : BOUND_KIND;
        return role == ROLE_ID ? BOUND_ID : role == ROLE_TIME ? BOUND_TIME : BOUND_NONE;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return role == ROLE_TIME ? BOUND_EARLIEST : BOUND_NONE;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return role == ROLE_TIME ? BOUND_LATEST : BOUND_NONE;
    default:
        return BOUND_NONE;
    }
}

// A scan stays dear however it is bounded, since it decodes whole blocks, so that SQLite makes it
// the outer loop of a join where it can.
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *plan) {
    char bounds[MOST_BOUNDS + 1] = "";
    int count = 0;
    double rows = 1e7;
    for (int index = 0; index < plan->nConstraint && count < MOST_BOUNDS; index++) {
        enum bound bound = bound_of((struct virtual_table *)base, plan, index);
        if (!bound)
            continue;
        bounds[count++] = (char)bound;
        plan->aConstraintUsage[index].argvIndex = count;
        rows = bound == BOUND_ID ? 1 : rows * 0.6 + 1;
    }
    plan->estimatedCost = rows;
    plan->estimatedRows = (sqlite3_int64)rows;
    plan->idxStr = sqlite3_mprintf("%s", bounds);
    plan->needToFreeIdxStr = true;
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
    const struct virtual_table *virtual = (struct virtual_table *)base;
    struct cursor *cursor = allocate_zeroed(1, sizeof *cursor);
    cursor->scan.source = virtual->source;
    cursor->scan.table = virtual->table;
    *result = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    sql_scan_clear(&((struct cursor *)base)->scan);
    free(base);
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    cursor->has_row = cursor->scan.table->next(&cursor->scan);
    if (!cursor->scan.failed)
        return SQLITE_OK;
    sqlite3_free(base->pVtab->zErrMsg);
    base->pVtab->zErrMsg = sqlite3_mprintf("%s", cursor->scan.error.message);
    return SQLITE_ERROR;
}

// Errs on the wide side: a fraction is rounded down, which loses no whole number at either end.
static void narrow(struct sql_bounds *bounds, enum bound bound, sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    if (bound == BOUND_KIND && type == SQLITE_TEXT && !bounds->kind)
        bounds->kind = allocate_copy((const char *)sqlite3_value_text(value));
    if (bound == BOUND_KIND || (type != SQLITE_INTEGER && type != SQLITE_FLOAT))
        return;
    int64_t whole = sqlite3_value_int64(value);
    uint64_t number = whole > 0 ? (uint64_t)whole : 0;
    if (bound == BOUND_ID)
        bounds->id = (struct optional_number){true, number};
    if ((bound == BOUND_EARLIEST || bound == BOUND_TIME) && number > bounds->earliest)
        bounds->earliest = number;
    if ((bound == BOUND_LATEST || bound == BOUND_TIME) && number < bounds->latest)
        bounds->latest = number;
}

static int start(sqlite3_vtab_cursor *base, int number, const char *plan, int argc,
                 sqlite3_value **argv) {
    (void)number;
    struct sql_scan *scan = &((struct cursor *)base)->scan;
    sql_scan_clear(scan);
    for (int index = 0; index < argc; index++)
        narrow(&scan->bounds, (enum bound)plan[index], argv[index]);
    return advance(base);
}

static int is_at_end(sqlite3_vtab_cursor *base) {
    return !((struct cursor *)base)->has_row;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int index) {
    struct sql_value value = sql_scan_value(&((struct cursor *)base)->scan,
                                            ((struct virtual_table *)base->pVtab)->places[index]);
    if (value.type == SQL_INTEGER)
        sqlite3_result_int64(result, value.integer);
    else if (value.type == SQL_NUMBER)
        sqlite3_result_double(result, value.number);
    else if (value.type == SQL_TEXT)
        sqlite3_result_text64(result, value.text, value.length, SQLITE_TRANSIENT, SQLITE_UTF8);
    return SQLITE_OK;
}

// The same for a row however the scan is bounded, since SQLite may answer an OR by several scans
// and tell their rows apart by it.
static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = (sqlite3_int64)((struct cursor *)base)->scan.identity;
    return SQLITE_OK;
}

int sql_add_virtual_table(sqlite3 *connection, struct sql_source *source,
                          const struct sql_table *table) {
    // Without xCreate, the table exists under the module's name.
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xDisconnect = disconnect_table,
        .xBestIndex = choose_plan,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = start,
        .xNext = advance,
        .xEof = is_at_end,
        .xColumn = read_column,
        .xRowid = read_rowid,
    };
    struct virtual_table *virtual = allocate_zeroed(1, sizeof *virtual);
    virtual->source = source;
    virtual->table = table;
    return sqlite3_create_module_v2(connection, table->name, &module, virtual, free);
}
