#include "render/sql_schema.h"

#include "formats/json.h"
#include "render/table.h"
#include "sql/schema.h"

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
