#include "render/views/compared_view.h"

#include "base/text.h"
#include "render/change_text.h"
#include "render/shorten.h"
#include "render/table.h"
#include "render/views/sites_view.h"
#include "render/views/units_view.h"

static void add_quantity(struct table *table, bool is_known, uint64_t value,
                         enum quantity_unit unit) {
    table_add(table, "%s", is_known ? quantity_format(value, unit).text : "-");
}

static bool has_moved(const struct site *site, const struct site_change *change) {
    return change->base && site->line && change->base->line && change->base->line != site->line;
}

static const char *remark_on(const struct site_change *change) {
    if (change->verdict == VERDICT_NOISE)
        return "noise";
    return change->is_gone ? "gone" : change->base ? "" : "new";
}

static void add_site(struct table *table, const struct compared_sites *compared, size_t row) {
    const struct site *site = &compared->sites.rows.items[row];
    const struct site_change *change = &compared->changes[row];
    enum quantity_unit unit = compared->sites.unit;
    table_add(table, "%s", change_format(change->base_value, site->value, unit).text);
    table_add(table, "%s",
              change_format_share(change->base_value, site->value, compared->base_total).text);
    add_quantity(table, change->base, change->base_value, unit);
    add_quantity(table, !change->is_gone, site->value, unit);
    table_add(table, "%s", remark_on(change));
    table_add(table, "%s", site->function);
    if (has_moved(site, change))
        table_add(table, "%s:%u (was %u)", basename(site->file), site->line, change->base->line);
    else
        sites_add_place(table, site);
    table_add(table, "%s", site->label);
    table_add(table, "%s", sites_detail(&compared->sites, site));
}

void compared_sites_print(const struct terminal *terminal, const struct compared_sites *compared,
                          size_t limit) {
    const struct sites *sites = &compared->sites;
    const struct table_column columns[] = {
        {"change", true, STYLE_STRONG, NULL},
        {"of total", true, STYLE_PLAIN, NULL},
        {"base", true, STYLE_PLAIN, NULL},
        {"now", true, STYLE_PLAIN, NULL},
        {"", false, STYLE_FAINT, NULL},
        sites_name_column(sites, false),
        {"where", false, STYLE_FAINT, shorten_path},
        sites_label_column(sites),
        sites_detail_column(sites),
    };
    static const char *const spare[] = {"base", "now", "of total", "where", NULL};
    struct table table = {columns, COUNT_OF(columns), .spare = spare};
    for (size_t row = 0; row < sites->rows.count && row < limit; row++)
        add_site(&table, compared, row);
    table_finish(&table, terminal);
}

struct site_fields {
    const struct compared_sites *compared;
    struct growth_limit growth;
};

static void add_site_fields(struct json *json, size_t row, const void *state) {
    const struct site_fields *fields = state;
    const struct compared_sites *compared = fields->compared;
    const struct site_change *change = &compared->changes[row];
    const struct site *site = &compared->sites.rows.items[row], *base = change->base;
    enum quantity_unit unit = compared->sites.unit;
    json_text(json, "base_function", base ? base->function : NULL);
    json_text(json, "base_file", base ? base->file : NULL);
    json_number(json, "base_line", base ? base->line : 0);
    json_number(json, "base_count", change->base_count);
    json_quantity(json, "base_value", change->base_value, unit);
    change_json(json, "change", change->base_value, site->value, unit);
    json_text(json, "verdict", verdict_name(change->verdict));
    if (fields->growth.whole)
        json_flag(json, "regression",
                  site->value > change->base_value &&
                      function_regressed(compared, change->function, fields->growth));
}

void compared_sites_json(struct json *json, const char *key, const struct compared_sites *compared,
                         struct growth_limit growth, size_t limit) {
    sites_json_with(json, key, &compared->sites, limit, add_site_fields,
                    &(struct site_fields){compared, growth});
}

// Where no unit has such a figure, the cells are empty and their columns drop out.
static void add_figures(struct table *table, const struct unit_pair *pair, const uint64_t *figures,
                        enum quantity_unit unit) {
    bool has_any = figures[SIDE_BASE] || figures[SIDE_CURRENT];
    table_add(table, "%s",
              has_any ? change_format(figures[SIDE_BASE], figures[SIDE_CURRENT], unit).text : "");
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (has_any)
            add_quantity(table, pair->rows[side], figures[side], unit);
        else
            table_add(table, "%s", "");
}

static const char *remark_on_unit(const struct unit_pair *pair) {
    const struct unit_row *base = pair->rows[SIDE_BASE], *current = pair->rows[SIDE_CURRENT];
    if (!base || !current)
        return base ? "gone" : "new";
    if (current->unit->state != UNIT_FINISHED)
        return "unfinished";
    return base->unit->state == UNIT_FINISHED ? "" : "was unfinished";
}

void compared_units_print(const struct terminal *terminal, const struct compared_units *compared,
                          size_t limit) {
    static const struct table_column columns[] = {
        {"unit", true, STYLE_STRONG, NULL},
        {"peak", true, STYLE_STRONG, NULL},
        {"base", true, STYLE_PLAIN, NULL},
        {"now", true, STYLE_PLAIN, NULL},
        {"time", true, STYLE_STRONG, NULL},
        {"base", true, STYLE_PLAIN, NULL},
        {"now", true, STYLE_PLAIN, NULL},
        {"", false, STYLE_FAINT, NULL},
        {"name", false, STYLE_PLAIN, shorten_command},
        {"tags", false, STYLE_FAINT, text_cut},
        {"", false, STYLE_FAINT, NULL},
    };
    static const char *const spare[] = {"base", "tags", "now", NULL};
    struct table table = {columns, COUNT_OF(columns), .spare = spare};
    for (size_t index = 0; index < compared->pairs.count && index < limit; index++) {
        const struct unit_pair *pair = &compared->pairs.items[index];
        const struct units *units = &compared->sides[unit_pair_side(pair)];
        const struct unit_row *row = pair->rows[unit_pair_side(pair)];
        if (pair->rows[SIDE_CURRENT])
            table_add(&table, "%u", row->unit->id);
        else
            table_add(&table, "-");
        add_figures(&table, pair, pair->peaks, QUANTITY_BYTES);
        add_figures(&table, pair, pair->times, QUANTITY_NANOSECONDS);
        table_add(&table, "%s", remark_on_unit(pair));
        table_add(&table, "%s", trace_text(units->trace, row->unit->name));
        char *tags = units_tag_text(units, row);
        table_add(&table, "%s", tags);
        free(tags);
        table_add(&table, "%s",
                  row->unit->kind == UNIT_PROCESS && units->compilations ? "process" : "");
    }
    table_finish(&table, terminal);
}

// A unit that is gone keeps what names it, and has no id and no figures.
static void vanished_fields(struct json *json, const struct units *base, const struct unit_row *row,
                            enum trace_measure measure) {
    struct trace_unit unit = {.kind = row->unit->kind, .name = row->unit->name};
    struct unit_row empty = {&unit, .first_tag = row->first_tag, .tag_count = row->tag_count};
    unit_json_fields(json, base, &empty, measure);
}

void compared_units_json(struct json *json, const char *key, const struct compared_units *compared,
                         enum trace_measure measure, size_t limit) {
    json_open_array(json, key);
    for (size_t index = 0; index < compared->pairs.count && index < limit; index++) {
        const struct unit_pair *pair = &compared->pairs.items[index];
        const struct unit_row *base = pair->rows[SIDE_BASE], *current = pair->rows[SIDE_CURRENT];
        json_open_object(json, NULL);
        if (current)
            unit_json_fields(json, &compared->sides[SIDE_CURRENT], current, measure);
        else
            vanished_fields(json, &compared->sides[SIDE_BASE], base, measure);
        if (base)
            unit_json(json, "base", &compared->sides[SIDE_BASE], base, measure);
        else
            json_text(json, "base", NULL);
        change_json(json, "peak_change", pair->peaks[SIDE_BASE], pair->peaks[SIDE_CURRENT],
                    QUANTITY_BYTES);
        change_json(json, "time_change_ns", pair->times[SIDE_BASE], pair->times[SIDE_CURRENT],
                    QUANTITY_NANOSECONDS);
        json_close_object(json);
    }
    json_close_array(json);
}
