#include "render/views/sites_view.h"

#include "base/text.h"
#include "query/kinds.h"
#include "query/stacks/callees.h"
#include "render/shorten.h"

enum {
    WAKER_WIDTH = 40,
    VALUE_WIDTH = 8, // of "1.23 MiB"; fixed, so that the tables of one page line up
};

static bool is_of(const struct sites *sites, const char *kind) {
    return sites->kind && strcmp(sites->kind, kind) == 0;
}

// A scope's name is free text, so none of it can be dropped as a function's parameters can.
struct table_column sites_name_column(const struct sites *sites, bool is_brief) {
    if (sites->has_scope_frames)
        return (struct table_column){"scope", false, STYLE_PLAIN, text_cut};
    return (struct table_column){"function", false, STYLE_PLAIN,
                                 is_brief ? shorten_to_bare_function : shorten_function};
}

// Most calls run the specialization for their own types, and the width is better spent on labels.
const char *sites_detail(const struct sites *sites, const struct site *site) {
    if (is_of(sites, KIND_CONVERT))
        return *site->detail ? "implicit" : "explicit";
    return is_of(sites, KIND_DISPATCH) && !strcmp(site->detail, site->label) ? "same"
                                                                             : site->detail;
}

void sites_add_place(struct table *table, const struct site *site) {
    table_add_place(table, *site->file ? site->file : site->module, *site->file ? site->line : 0);
}

// `callee` is NULL for the kinds that have no why.
static void add_why(struct table *table, const struct callee *callee) {
    if (callee && callee->signatures > 1)
        table_add(table, "%s types", quantity_format(callee->signatures, QUANTITY_COUNT).text);
    else
        table_add(table, "%s",
                  callee && callee_is_monomorphic(callee) ? "1 type: not inferred" : "");
}

static const char *label_title(const struct sites *sites) {
    static const char *const titles[][2] = {
        {KIND_REGIONS, "category"},   {KIND_OFF_CPU, "wait"},  {KIND_DISK, "file"},
        {KIND_NET, "peer"},           {KIND_OTHER_IO, "file"}, {KIND_FAULTS, "reason"},
        {KIND_CROSS_CALLS, "reason"},
    };
    for (size_t row = 0; row < COUNT_OF(titles); row++)
        if (is_of(sites, titles[row][0]))
            return titles[row][1];
    return sites->kind && kind_is_probe(sites->kind) ? "arguments" : "label";
}

static bool is_of_io(const struct sites *sites) {
    return sites->kind && kind_is_io(sites->kind);
}

static bool has_bytes(const struct sites *sites) {
    return is_of_io(sites) || (sites->kind && kind_amount_is_bytes(sites->kind));
}

static const char *detail_title(const struct sites *sites) {
    return is_of(sites, KIND_DISPATCH) ? "target" : is_of_io(sites) ? "call" : "kind";
}

struct table_column sites_label_column(const struct sites *sites) {
    return (struct table_column){label_title(sites), false, STYLE_PLAIN,
                                 is_of(sites, KIND_DISK) ? shorten_path : text_cut};
}

struct table_column sites_detail_column(const struct sites *sites) {
    return (struct table_column){detail_title(sites), false, STYLE_PLAIN, text_cut};
}

static void add_figures(struct table *table, const struct sites *sites, const struct site *site,
                        bool is_brief) {
    bool is_timed = sites->has_latencies && !is_brief, has_mean = is_timed && site->count;
    table_add(table, "%6s", quantity_format_share(site->value, sites->total).text);
    table_add(table, "%*s", VALUE_WIDTH, quantity_format(site->value, sites->unit).text);
    table_add_quantity(table, !is_brief && sites->unit != QUANTITY_COUNT && !sites->lacks_counts,
                       site->count, QUANTITY_COUNT);
    table_add_quantity(table, has_bytes(sites) && sites->unit != QUANTITY_BYTES, site->amount,
                       QUANTITY_BYTES);
    table_add_quantity(table, is_timed && sites->unit != QUANTITY_NANOSECONDS, site->latency.inside,
                       QUANTITY_NANOSECONDS);
    table_add_quantity(table, has_mean, has_mean ? site->latency.whole / site->count : 0,
                       QUANTITY_NANOSECONDS);
    table_add_quantity(table, has_mean, site->latency.longest, QUANTITY_NANOSECONDS);
}

// The place comes first, since it says most and the end may be cut.
static void add_waker(struct table *table, const struct site *site, bool is_brief) {
    const struct site_waker *waker = &site->waker;
    if (!waker->thread) {
        table_add(table, "%s", "");
        return;
    }
    char *place = *waker->file ? allocate_format("%s:%u", basename(waker->file), waker->line)
                               : shorten_to_bare_function(waker->function, WAKER_WIDTH);
    char *share =
        waker->value < site->value
            ? allocate_format(" (%s)", quantity_format_share(waker->value, site->value).text)
            : allocate_copy("");
    table_add(table, "%s%s%s%s%s", is_brief ? "woken by " : "", place,
              *place && *waker->thread ? " in " : "", waker->thread, share);
    free(share);
    free(place);
}

static void print_table(const struct terminal *terminal, const struct sites *sites, size_t limit,
                        bool is_brief) {
    static const char *const value_titles[] = {
        [QUANTITY_COUNT] = "count", [QUANTITY_BYTES] = "size", [QUANTITY_NANOSECONDS] = "time"};
    const struct table_column columns[] = {
        {"share", true, STYLE_STRONG, NULL},
        {value_titles[quantity_is_count(sites->unit) ? QUANTITY_COUNT : sites->unit], true,
         STYLE_PLAIN, NULL},
        {sites->counted, true, STYLE_PLAIN, NULL},
        {"bytes", true, STYLE_PLAIN, NULL},
        {"time", true, STYLE_PLAIN, NULL},
        {"mean", true, STYLE_PLAIN, NULL},
        {"longest", true, STYLE_PLAIN, NULL},
        sites_name_column(sites, is_brief),
        {"where", false, STYLE_FAINT, shorten_path},
        sites_label_column(sites),
        sites_detail_column(sites),
        {"why", false, STYLE_PLAIN, NULL},
        {"woken by", false, STYLE_FAINT, text_cut},
    };
    const char *const spare[] = {"woken by", "longest",      "mean",  detail_title(sites),
                                 "why",      sites->counted, "share", "where",
                                 NULL};
    struct table table = {columns, COUNT_OF(columns), is_brief ? 2 : 0, is_brief, .spare = spare};
    struct callee *callees = is_of(sites, KIND_DISPATCH) ? callees_of(sites) : NULL;
    for (size_t index = 0; index < sites->rows.count && index < limit; index++) {
        const struct site *site = &sites->rows.items[index];
        add_figures(&table, sites, site, is_brief);
        table_add(&table, "%s", site->function);
        sites_add_place(&table, site);
        table_add(&table, "%s", site->label);
        table_add(&table, "%s", sites_detail(sites, site));
        add_why(&table, callees ? &callees[index] : NULL);
        add_waker(&table, site, is_brief);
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

static void waker_json(struct json *json, const struct site_waker *waker) {
    if (!waker->thread) {
        json_text(json, "waker", NULL);
        return;
    }
    json_open_object(json, "waker");
    json_text(json, "thread", waker->thread);
    json_text(json, "function", waker->function);
    json_text(json, "file", waker->file);
    json_number(json, "line", waker->line);
    json_number(json, "value", waker->value);
    json_close_object(json);
}

static void latency_json(struct json *json, const struct site *site) {
    json_number(json, "time_ns", site->latency.inside);
    json_number(json, "mean_ns", site->count ? site->latency.whole / site->count : 0);
    json_number(json, "longest_ns", site->latency.longest);
}

void sites_json(struct json *json, const char *key, const struct sites *sites, size_t limit) {
    sites_json_with(json, key, sites, limit, NULL, NULL);
}

void sites_json_with(struct json *json, const char *key, const struct sites *sites, size_t limit,
                     site_extender *extend, const void *state) {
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
        json_optional_number(json, "count", !sites->lacks_counts, site->count);
        json_quantity(json, "value", site->value, sites->unit);
        if (callees) {
            json_text(json, "target", site->detail);
            json_number(json, "types", callees[index].signatures);
        }
        if (is_of(sites, KIND_CONVERT))
            json_flag(json, "implicit", *site->detail);
        if (has_bytes(sites))
            json_number(json, "bytes", site->amount);
        if (is_of_io(sites))
            json_text(json, "call", site->detail);
        if (sites->has_latencies)
            latency_json(json, site);
        if (is_of(sites, KIND_OFF_CPU))
            waker_json(json, &site->waker);
        if (extend)
            extend(json, index, state);
        json_close_object(json);
    }
    json_close_array(json);
    free(callees);
}
