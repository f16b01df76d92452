#include "render/views/units_view.h"

#include "base/quantity.h"
#include "base/text.h"
#include "render/shorten.h"
#include "render/table.h"

enum {
    // Below these, columns of lesser interest give way to the name.
    WIDTH_FOR_ALL = 110,
    WIDTH_FOR_CPU = 90,
    WIDTH_OF_SIGNATURES = 50, // what a runtime's compilations need more, with their triggers
};

// An empty cell for nothing lets a column that the recording has no data for drop out.
static void add_quantity(struct table *table, uint64_t value, enum quantity_unit unit) {
    table_add_quantity(table, value, value, unit);
}

char *units_tag_text(const struct units *units, const struct unit_row *row) {
    byte_array text = {0};
    for (size_t index = 0; index < row->tag_count; index++) {
        const struct trace_tag *tag = units->tags.items[row->first_tag + index];
        if (strcmp(trace_text(units->trace, tag->key), TAG_PRECOMPILE) == 0)
            continue; // it repeats the name, at length
        char *pair =
            allocate_format("%s%s=%s", text.count ? " " : "", trace_text(units->trace, tag->key),
                            trace_text(units->trace, tag->value));
        bytes_append(&text, pair, strlen(pair));
        free(pair);
    }
    bytes_append(&text, "", 1);
    return (char *)text.items;
}

// Among compilations a process is pointed out, since its sizes are of another account.
static const char *remark_on(const struct units *units, const struct trace_unit *unit) {
    if (unit->kind == UNIT_PROCESS && units->compilations)
        return unit->state == UNIT_FINISHED ? "process" : "unfinished process";
    return unit->state == UNIT_FINISHED ? "" : "unfinished";
}

static void add_row(struct table *table, const struct units *units, const struct unit_row *row,
                    enum trace_measure measure, size_t room) {
    bool is_full = room >= WIDTH_FOR_ALL;
    table_add(table, "%u", row->unit->id);
    for (enum trace_measure shown = 0; shown < MEASURE_COUNT; shown++) {
        bool is_wanted = is_full || shown == measure || shown == MEASURE_BACKING;
        add_quantity(table, is_wanted ? row->peaks[shown].bytes : 0, QUANTITY_BYTES);
    }
    const struct unit_peak *peak = &row->peaks[measure];
    table_add(table, "%s", peak->bytes ? quantity_format_moment(peak->time).text : "");
    bool has_times = trace_has_times(units->trace);
    table_add(table, "%s",
              is_full && has_times ? quantity_format_moment(row->unit->start).text : "");
    table_add_quantity(table, has_times, unit_wall_time(row), QUANTITY_NANOSECONDS);
    add_quantity(table, room >= WIDTH_FOR_CPU ? row->cpu_time : 0, QUANTITY_NANOSECONDS);
    add_quantity(table, row->regions, QUANTITY_COUNT);
    table_add(table, "%s", trace_text(units->trace, row->unit->name));
    table_add_place(table, row->trigger ? trace_text(units->trace, row->trigger->file) : "",
                    row->trigger ? row->trigger->line : 0);
    char *tags = units_tag_text(units, row);
    table_add(table, "%s", tags);
    free(tags);
    table_add(table, "%s", remark_on(units, row->unit));
}

static bool has_triggers(const struct units *units) {
    ARRAY_EACH (row, units->rows)
        if (row->trigger)
            return true;
    return false;
}

static void print_table(const struct terminal *terminal, const struct units *units,
                        enum trace_measure measure, size_t limit, bool is_brief) {
    static const struct table_column columns[] = {
        {"unit", true, STYLE_STRONG, NULL},
        {"requested", true, STYLE_PLAIN, NULL},
        {"allocated", true, STYLE_PLAIN, NULL},
        {"backing", true, STYLE_PLAIN, NULL},
        {"peak at", true, STYLE_PLAIN, NULL},
        {"start", true, STYLE_PLAIN, NULL},
        {"time", true, STYLE_PLAIN, NULL},
        {"CPU", true, STYLE_PLAIN, NULL},
        {"regions", true, STYLE_PLAIN, NULL},
        {"name", false, STYLE_PLAIN, shorten_command},
        {"called from", false, STYLE_FAINT, shorten_path},
        {"tags", false, STYLE_FAINT, text_cut},
        {"", false, STYLE_FAINT, NULL},
    };
    static const char *const spare[] = {"peak at", "called from", "tags", "regions", NULL};
    struct table table = {columns, COUNT_OF(columns), .indent = is_brief ? 4 : 0, .spare = spare};
    size_t room = is_brief && terminal->width > WIDTH_FOR_CPU ? WIDTH_FOR_CPU : terminal->width;
    if (has_triggers(units))
        room -= room > WIDTH_OF_SIGNATURES ? WIDTH_OF_SIGNATURES : room;
    for (size_t index = 0; index < units->rows.count && index < limit; index++)
        add_row(&table, units, &units->rows.items[index], measure, room);
    table_finish(&table, terminal);
}

void units_print(const struct terminal *terminal, const struct units *units,
                 enum trace_measure measure, size_t limit) {
    print_table(terminal, units, measure, limit, false);
}

void units_print_brief(const struct terminal *terminal, const struct units *units,
                       enum trace_measure measure, size_t limit) {
    print_table(terminal, units, measure, limit, true);
}

static void trigger_json(struct json *json, const struct trace *trace,
                         const struct trace_frame *trigger) {
    if (!trigger) {
        json_text(json, "trigger", NULL);
        return;
    }
    json_open_object(json, "trigger");
    json_text(json, "function", trace_text(trace, trigger->function));
    json_text(json, "file", trace_text(trace, trigger->file));
    json_number(json, "line", trigger->line);
    json_close_object(json);
}

void unit_json_fields(struct json *json, const struct units *units, const struct unit_row *row,
                      enum trace_measure measure) {
    const struct trace *trace = units->trace;
    json_number(json, "id", row->unit->id);
    json_text(json, "kind", unit_kind_name(row->unit));
    json_text(json, "name", trace_text(trace, row->unit->name));
    json_open_object(json, "tags");
    for (size_t index = 0; index < row->tag_count; index++) {
        const struct trace_tag *tag = units->tags.items[row->first_tag + index];
        json_text(json, trace_text(trace, tag->key), trace_text(trace, tag->value));
    }
    json_close_object(json);
    trigger_json(json, trace, row->trigger);
    json_number(json, "pid", row->pid);
    json_number(json, "parent", row->unit->parent);
    json_flag(json, "finished", row->unit->state == UNIT_FINISHED);
    json_optional_number(json, "start_ns", trace_has_times(trace), row->unit->start);
    json_optional_number(json, "time_ns", trace_has_times(trace), unit_wall_time(row));
    json_number(json, "cpu_ns", row->cpu_time);
    json_number(json, "peak_requested", row->peaks[MEASURE_REQUESTED].bytes);
    json_number(json, "peak_allocated", row->peaks[MEASURE_ALLOCATED].bytes);
    json_number(json, "peak_backing", row->peaks[MEASURE_BACKING].bytes);
    json_number(json, "peak_time_ns", row->peaks[measure].time);
    json_number(json, "regions", row->regions);
}

void unit_json(struct json *json, const char *key, const struct units *units,
               const struct unit_row *row, enum trace_measure measure) {
    json_open_object(json, key);
    unit_json_fields(json, units, row, measure);
    json_close_object(json);
}

void units_json(struct json *json, const char *key, const struct units *units,
                enum trace_measure measure, size_t limit) {
    json_open_array(json, key);
    for (size_t index = 0; index < units->rows.count && index < limit; index++)
        unit_json(json, NULL, units, &units->rows.items[index], measure);
    json_close_array(json);
}
