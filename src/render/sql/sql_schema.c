#include "render/sql/sql_schema.h"

#include "base/name_list.h"
#include "formats/json.h"
#include "sql/schema.h"

#include <string.h>

static void print_columns(const struct terminal *terminal, const struct sql_column *columns) {
    int width = 0;
    for (const struct sql_column *column = columns; column->name; column++)
        width = (int)strlen(column->name) > width ? (int)strlen(column->name) : width;
    for (; columns->name; columns++) {
        char *lead = allocate_format("  %-*s  %-7s%s", width, columns->name,
                                     sql_type_name(columns->type), *columns->help ? "  " : "");
        terminal_paragraph(terminal, lead, columns->help);
        free(lead);
    }
}

void sql_print_schema(const struct terminal *terminal) {
    terminal_paragraph(
        terminal, "",
        "Times and durations are nanoseconds; times count from the start of the recording.");
    for (const struct sql_table *const *table = sql_tables; *table; table++) {
        terminal_title(terminal, (*table)->name, allocate_copy((*table)->help));
        print_columns(terminal, (*table)->columns);
        struct name_list groups = {0};
        for (unsigned group = 0; group < (*table)->groups; group++)
            name_list_add(&groups, "%s%s", group ? "" : "and the columns of ",
                          sql_groups[group].name);
        if ((*table)->groups)
            terminal_paragraph(terminal, "  ", name_list_finish(&groups).text);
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
