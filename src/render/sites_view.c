#include "render/sites_view.h"

#include "base/text.h"
#include "query/callees.h"
#include "query/kinds.h"
#include "render/shorten.h"
#include "render/table.h"

enum {
    VALUE_WIDTH = 8 // of "1.23 MiB"; fixed, so that the tables of one page line up
};

static bool is_of(const struct sites *sites, const char *kind) {
    return sites->kind && strcmp(sites->kind, kind) == 0;
}

// A scope's name is free text, so none of it can be dropped as a function's parameters can.
static struct table_column name_column(const struct sites *sites, bool is_brief) {
    if (sites->has_scope_frames)
        return (struct table_column){"scope", false, STYLE_PLAIN, text_cut};
    return (struct table_column){"function", false, STYLE_PLAIN,
                                 is_brief ? shorten_to_bare_function : shorten_function};
}

// Most calls run the specialization for their own types, and the width is better spent on labels.
static const char *detail_of(const struct sites *sites, const struct site *site) {
    if (is_of(sites, KIND_CONVERT))
        return *site->detail ? "implicit" : "explicit";
    return is_of(sites, KIND_DISPATCH) && !strcmp(site->detail, site->label) ? "same"
                                                                             : site->detail;
}

// `callee` is NULL for the kinds that have no why.
static void add_why(struct table *table, const struct callee *callee) {
    if (callee && callee->signatures > 1)
        table_add(table, "%s types", quantity_format(callee->signatures, QUANTITY_COUNT).text);
    else
        table_add(table, "%s",
                  callee && callee_is_monomorphic(callee) ? "1 type: not inferred" : "");
}

static void print_table(const struct terminal *terminal, const struct sites *sites, size_t limit,
                        bool is_brief) {
    static const char *const value_titles[] = {
        [QUANTITY_COUNT] = "count", [QUANTITY_BYTES] = "size", [QUANTITY_NANOSECONDS] = "time"};
    const struct table_column columns[] = {
        {"share", true, STYLE_STRONG, NULL},
        {value_titles[sites->unit], true, STYLE_PLAIN, NULL},
        {sites->counted, true, STYLE_PLAIN, NULL},
        {"bytes", true, STYLE_PLAIN, NULL},
        name_column(sites, is_brief),
        {"where", false, STYLE_FAINT, shorten_path},
        {is_of(sites, KIND_REGIONS) ? "category" : "label", false, STYLE_PLAIN, text_cut},
        {is_of(sites, KIND_DISPATCH) ? "target" : "kind", false, STYLE_PLAIN, text_cut},
        {"why", false, STYLE_PLAIN, NULL},
    };
    struct table table = {columns, COUNT_OF(columns), is_brief ? 2 : 0, is_brief, {0}};
    bool shows_counts = !is_brief && sites->unit != QUANTITY_COUNT;
    bool shows_bytes =
        sites->kind && kind_amount_is_bytes(sites->kind) && sites->unit != QUANTITY_BYTES;
    struct callee *callees = is_of(sites, KIND_DISPATCH) ? callees_of(sites) : NULL;
    for (size_t index = 0; index < sites->rows.count && index < limit; index++) {
        const struct site *site = &sites->rows.items[index];
        table_add(&table, "%6s", quantity_format_share(site->value, sites->total).text);
        table_add(&table, "%*s", VALUE_WIDTH, quantity_format(site->value, sites->unit).text);
        table_add(&table, "%s",
                  shows_counts ? quantity_format(site->count, QUANTITY_COUNT).text : "");
        table_add(&table, "%s",
                  shows_bytes ? quantity_format(site->amount, QUANTITY_BYTES).text : "");
        table_add(&table, "%s", site->function);
        table_add_place(&table, *site->file ? site->file : site->module,
                        *site->file ? site->line : 0);
        table_add(&table, "%s", site->label);
        table_add(&table, "%s", detail_of(sites, site));
        add_why(&table, callees ? &callees[index] : NULL);
    }
    free(callees);
    table_finish(&table, terminal);
}

void sites_print(const struct terminal *terminal, const struct sites *sites, size_t limit) {
    print_table(terminal, sites, limit, false);
}

void sites_print_brief(const struct terminal *terminal, const struct sites *sites, size_t limit) {
    print_table(terminal, sites, limit, true);
}

void sites_json(struct json *json, const char *key, const struct sites *sites, size_t limit) {
    struct callee *callees = is_of(sites, KIND_DISPATCH) ? callees_of(sites) : NULL;
    json_open_array(json, key);
    for (size_t index = 0; index < sites->rows.count && index < limit; index++) {
        const struct site *site = &sites->rows.items[index];
        json_open_object(json, NULL);
        json_text(json, "function", site->function);
        json_text(json, "file", site->file);
        json_number(json, "line", site->line);
        json_text(json, "module", site->module);
        json_text(json, "label", site->label);
        json_number(json, "count", site->count);
        json_number(json, "value", site->value);
        if (callees) {
            json_text(json, "target", site->detail);
            json_number(json, "types", callees[index].signatures);
        }
        if (is_of(sites, KIND_CONVERT))
            json_flag(json, "implicit", *site->detail);
        if (sites->kind && kind_amount_is_bytes(sites->kind))
            json_number(json, "bytes", site->amount);
        json_close_object(json);
    }
    json_close_array(json);
    free(callees);
}
