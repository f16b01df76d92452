#include "base/suggest.h"
#include "cli/commands.h"
#include "cli/fail_above.h"
#include "query/query_words.h"
#include "render/views/compared_view.h"
#include "render/views/units_view.h"

struct units_options {
    struct reading reading;
    struct unit_listing listing;
};

static const char *option_kind(const char *text, void *value) {
    struct unit_listing *listing = value;
    int choice = query_word_position(text, (const char *[]){"process", "compilation", NULL});
    listing->omits_compilations = choice == 0;
    listing->omits_processes = choice == 1;
    return choice < 0 ? "process or compilation" : NULL;
}

static const struct command_option options[] = {
    {"sort", 0, "ORDER", "by peak memory (default) or wall time: memory or time", query_parse_order,
     offsetof(struct units_options, listing.order)},
    {"kind", 0, "KIND", "only process or only compilation", option_kind,
     offsetof(struct units_options, listing)},
    {"name", 0, "GLOB", "only those whose whole name matches, as in '*cc1plus*'", option_text,
     offsetof(struct units_options, listing.glob)},
    READING_LIMIT_OPTION,
    READING_JSON_OPTION,
    READING_IMPORT_OPTIONS,
    READING_SALVAGE_OPTION,
    {0},
};

static const struct command_option comparing_options[] = {
    READING_DIFF_OPTION,
    READING_NORMALIZE_OPTION,
    FAIL_ABOVE_OPTION,
    {0},
};

static void print_units(const struct reading *reading, const struct units *units) {
    size_t limit = reading_limit(reading);
    if (reading->json) {
        struct json *json = json_begin(stdout);
        units_json(json, NULL, units, reading->query.measure, limit);
        json_end(json);
    } else {
        struct terminal terminal = terminal_open(stdout);
        units_print(&terminal, units, reading->query.measure, limit);
        reading_say_omitted(units->rows.count, limit);
        if (limit <= units->compilations && units->compilations < units->rows.count)
            command_say("processes follow the compilations; --kind process shows only them");
    }
}

static struct suggestion_text suggest_units(const struct trace *trace,
                                            struct unit_listing listing) {
    struct suggestions near = {.wanted = listing.glob};
    listing.glob = NULL;
    for (size_t id = 1; id < trace->units.count; id++)
        if (unit_is_listed(trace, &trace->units.items[id], listing))
            suggest_offer(&near, trace_text(trace, trace->units.items[id].name));
    return suggest_finish(&near);
}

static void explain_none(struct caveats *caveats, const struct units_options *chosen) {
    struct unit_listing listing = chosen->listing;
    if (listing.glob)
        caveats_add(caveats, "no unit's whole name matches '%s'; * stands for any text%s",
                    listing.glob, suggest_units(chosen->reading.selection.trace, listing).text);
    else
        caveats_add(caveats, "the selection has no %s",
                    listing.omits_processes ? "compilations" : "units");
}

static void print_changes(const struct reading *reading, const struct compared_units *compared) {
    size_t limit = reading_limit(reading);
    if (reading->json) {
        struct json *json = json_begin(stdout);
        compared_units_json(json, NULL, compared, reading->query.measure, limit);
        json_end(json);
    } else {
        struct terminal terminal = terminal_open(stdout);
        compared_units_print(&terminal, compared, limit);
        reading_say_omitted(compared->pairs.count, limit);
    }
}

static bool show_changes(const struct units_options *chosen, struct error *error) {
    const struct reading *reading = &chosen->reading;
    struct compared_units compared;
    bool passes = compared_units_make(&compared, &reading->base, &reading->selection,
                                      chosen->listing, reading->query.measure, error);
    if (passes) {
        if (reading->normalizes)
            compared_units_normalize(&compared);
        print_changes(reading, &compared);
        if (!compared.pairs.count)
            explain_none(&compared.caveats, chosen);
        reading_say(&compared.caveats);
    }
    if (passes && reading->fail_above.whole)
        passes = fail_above_decide(regressions_of_units(&compared, reading->fail_above),
                                   compared.order == UNITS_BY_TIME ? QUANTITY_NANOSECONDS
                                                                   : QUANTITY_BYTES,
                                   reading->fail_above, &compared.flaws, error);
    compared_units_clear(&compared);
    return passes;
}

static bool show(struct reading *reading, struct error *error) {
    const struct units_options *chosen = (const struct units_options *)reading;
    if (reading_compares(reading))
        return show_changes(chosen, error);
    struct units units;
    bool shown = units_make(&units, &reading->selection, chosen->listing, error);
    if (shown) {
        print_units(reading, &units);
        struct caveats caveats = caveats_make(&reading->selection, NULL);
        if (!units.rows.count)
            explain_none(&caveats, chosen);
        reading_say(&caveats);
        caveats_clear(&caveats);
    }
    units_clear(&units);
    return shown;
}

int units_run(const struct command *command, int argc, char **argv) {
    struct units_options chosen = {.reading.needs_only_sums = true};
    const struct option_group groups[] = {{"Options", options, &chosen},
                                          {"Comparing", comparing_options, &chosen},
                                          {"Filters", reading_filter_options, &chosen},
                                          {0}};
    return reading_run(command, groups, argc, argv, &chosen.reading, show);
}
