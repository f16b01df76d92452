#include "sql/scan.h"

const struct sql_table *const sql_tables[] = {
    &sql_events,   &sql_spans, &sql_profile,    &sql_memory,    &sql_memory_totals, &sql_classes,
    &sql_counters, &sql_units, &sql_tags,       &sql_processes, &sql_threads,       &sql_stacks,
    &sql_frames,   &sql_kinds, &sql_properties, &sql_gaps,      &sql_caveats,       NULL,
};

struct sql_column_place sql_column_find(const struct sql_table *table, size_t index) {
    for (int group = -1; group < (int)table->groups; group++) {
        const struct sql_column *columns = group < 0 ? table->columns : sql_groups[group].columns;
        for (size_t own = 0; columns[own].name; own++)
            if (!index--)
                return (struct sql_column_place){&columns[own], group, own};
    }
    return (struct sql_column_place){0};
}

const struct sql_column *sql_table_column(const struct sql_table *table, size_t index) {
    return sql_column_find(table, index).column;
}

const char *sql_type_name(enum sql_type type) {
    static const char *const names[] = {"", "INTEGER", "NUMERIC", "TEXT"};
    return names[type];
}
