#include "cli/commands.h"
#include "cli/reading.h"
#include "render/sql/sql_fault.h"
#include "render/sql/sql_schema.h"
#include "render/sql/sql_view.h"
#include "sql/database.h"

#include <unistd.h>

enum {
    LONGEST_QUERY = 1 << 20
};

struct sql_options {
    struct reading reading;
    bool schema, table;
    const char *query, *fault;
};

static const struct command_option options[] = {
    {"schema", 0, NULL, "list the tables and their columns", option_flag,
     offsetof(struct sql_options, schema)},
    {"table", 0, NULL, "print a table even into a pipe, rather than values between tabs",
     option_flag, offsetof(struct sql_options, table)},
    READING_LIMIT_OPTION,
    READING_JSON_OPTION,
    READING_IMPORT_OPTIONS,
    READING_SALVAGE_OPTION,
    {0},
};

static bool print_answer(const struct sql_options *chosen, sqlite3_stmt *statement,
                         struct error *error) {
    enum sql_form form = chosen->table || isatty(STDOUT_FILENO) ? SQL_AS_TABLE : SQL_AS_LINES;
    struct sql_printing printing = {.form = chosen->reading.json ? SQL_AS_JSON : form,
                                    .limit = reading_limit(&chosen->reading)};
    bool printed = sql_print_rows(stdout, statement, &printing, error);
    fflush(stdout);
    if (printed && printing.has_more)
        command_say("more rows are not shown; -n 0 shows all");
    if (printed && !printing.rows && printing.form == SQL_AS_TABLE)
        command_say("no rows");
    return printed;
}

static bool show(struct reading *reading, struct error *error) {
    struct sql_options *chosen = (struct sql_options *)reading;
    struct sql_database *database = sql_open(&reading->selection, reading->query.measure, error);
    sqlite3_stmt *statement =
        database ? sql_prepare(database, chosen->query, &chosen->fault, error) : NULL;
    bool shown = statement && print_answer(chosen, statement, error);
    if (shown && reading->selection.trace->import.base)
        command_say("the file compares two profiles, and the base is left out");
    if (shown)
        reading_say(sql_caveats_so_far(database));
    sql_close(database);
    return shown;
}

// `query` has room for LONGEST_QUERY and two more bytes, all zero.
static bool read_query(char *query, struct error *error) {
    size_t size = fread(query, 1, LONGEST_QUERY + 1, stdin);
    if (ferror(stdin))
        return error_set(error, "cannot read the query: %m");
    if (size > LONGEST_QUERY)
        return error_set(error, "the query is longer than %s",
                         quantity_format(LONGEST_QUERY, QUANTITY_BYTES).text);
    return strlen(query) == size || error_set(error, "the query on standard input is not UTF-8");
}

static int print_schema(bool as_json) {
    struct terminal terminal = terminal_open(stdout);
    if (as_json)
        sql_print_schema_json(stdout);
    else
        sql_print_schema(&terminal);
    return EXIT_SUCCESS;
}

// No query is a single word.
static bool names_file(const char *operand) {
    bool is_word = *operand && !strpbrk(operand, " \t\n(");
    return strcmp(operand, "-") != 0 && (is_word || access(operand, F_OK) == 0);
}

int sql_run(const struct command *command, int argc, char **argv) {
    struct sql_options chosen = {0};
    const struct option_group groups[] = {
        {"Options", options, &chosen}, {"Filters", reading_filter_options, &chosen}, {0}};
    int status;
    char **operands = command_parse(command, groups, argc, argv, &status);
    if (!operands)
        return status;
    if (chosen.schema)
        return print_schema(chosen.reading.json);
    if (operands[0] && operands[1] && operands[2])
        return command_misused(command, "unexpected argument '%s'; put the query in quotes",
                               operands[2]);
    if (operands[0] && (operands[1] || !names_file(operands[0])))
        chosen.query = operands[1] ? operands[1] : operands[0];
    chosen.reading.takes_function = chosen.query; // so the last operand is not taken for a file
    if (!chosen.query && isatty(STDIN_FILENO))
        return command_misused(command, "give a query; --schema lists the tables");
    if (operands[0] && operands[1] && !strcmp(operands[0], "-") && !strcmp(operands[1], "-"))
        return command_misused(command, "the file and the query cannot both be standard input");

    char *typed = NULL;
    struct error error;
    if (!chosen.query || strcmp(chosen.query, "-") == 0)
        chosen.query = typed = allocate_zeroed(LONGEST_QUERY + 2, 1);
    status = typed && !read_query(typed, &error)
                 ? command_failed(&error)
                 : reading_run(command, groups, argc, argv, &chosen.reading, show);
    if (chosen.fault)
        sql_print_fault(stderr, chosen.query, chosen.fault);
    free(typed);
    return status;
}
