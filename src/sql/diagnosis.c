#include "sql/diagnosis.h"

#include "base/interner.h"
#include "base/name_list.h"
#include "base/suggest.h"
#include "base/text.h"
#include "sql/schema.h"

#include <ctype.h>

#define SEE_SCHEMA "; 'wick sql --schema' lists them"

static const char *missing_name(sqlite3 *connection, const char *start) {
    const char *message = sqlite3_errmsg(connection);
    if (!text_starts_with(message, start))
        return NULL;
    const char *dot = strrchr(message, '.');
    return dot ? dot + 1 : message + strlen(start);
}

const char *sql_missing_table(sqlite3 *connection) {
    return missing_name(connection, "no such table: ");
}

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static const char *find_word(const char *query, const char *word) {
    for (const char *at = query; *word && (at = strcasestr(at, word)); at++)
        if ((at == query || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
            return at;
    return NULL;
}

static struct suggestion_text near_tables(const char *name) {
    struct suggestions suggestions = {.wanted = name};
    for (const struct sql_table *const *table = sql_tables; *table; table++)
        suggest_offer(&suggestions, (*table)->name);
    return suggest_finish(&suggestions);
}

// Among the tables that the query mentions.
static struct suggestion_text near_columns(const char *query, const char *name) {
    struct interner names = {0};
    for (const struct sql_table *const *table = sql_tables; *table; table++) {
        const struct sql_column *column;
        if (find_word(query, (*table)->name))
            for (size_t index = 0; (column = sql_table_column(*table, index)); index++)
                interner_add(&names, column->name);
    }
    struct suggestions suggestions = {.wanted = name};
    ARRAY_EACH (known, names.texts)
        if (strcasecmp(*known, name) != 0)
            suggest_offer(&suggestions, *known);
    interner_clear(&names);
    return suggest_finish(&suggestions);
}

static void explain_column(const char *message, const char *query, const char *name,
                           struct error *error) {
    struct name_list owners = {0};
    bool is_owned = false;
    for (const struct sql_table *const *table = sql_tables; *table; table++) {
        const struct sql_column *column;
        for (size_t index = 0; (column = sql_table_column(*table, index)); index++) {
            if (strcasecmp(column->name, name) != 0)
                continue;
            name_list_add(&owners, "%s", (*table)->name);
            is_owned = true;
        }
    }
    struct name_list_text tables = name_list_finish(&owners);
    struct suggestion_text near = near_columns(query, name);
    if (is_owned)
        error_set(error, "%s; it is in %s%s", message, tables.text, near.text);
    else
        error_set(error, "%s%s", message, *near.text ? near.text : SEE_SCHEMA);
}

const char *sql_diagnose(sqlite3 *connection, const char *query, struct error *error) {
    const char *message = sqlite3_errmsg(connection);
    const char *table = sql_missing_table(connection);
    const char *column = missing_name(connection, "no such column: ");
    int offset = sqlite3_error_offset(connection);
    const char *fault = offset >= 0 && (size_t)offset <= strlen(query) ? query + offset : NULL;
    if (table) {
        struct suggestion_text near = near_tables(table);
        error_set(error, "%s%s", message, *near.text ? near.text : SEE_SCHEMA);
        return find_word(query, table);
    }
    if (column && fault && *fault == '"')
        error_set(error, "%s; text takes single quotes%s", message,
                  near_columns(query, column).text);
    else if (column)
        explain_column(message, query, column, error);
    else
        error_set(error, "%s", message);
    if (strcmp(message, "incomplete input") == 0)
        return query + strlen(query);
    return fault || !column ? fault : find_word(query, column);
}
