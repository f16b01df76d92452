#include "cli/commands.h"
#include "cli/reading.h"
#include "render/units_view.h"

struct units_options {
    struct reading reading;
    enum unit_order order;
    const char *glob;
};

static const char *option_order(const char *text, void *value) {
    int choice = reading_choice(text, (const char *[]){"memory", "time", NULL});
    *(enum unit_order *)value = choice == 1 ? UNITS_BY_TIME : UNITS_BY_MEMORY;
    return choice < 0 ? "memory or time" : NULL;
}

static const struct command_option options[] = {
    {"sort", 0, "ORDER", "by peak memory (default) or wall time: memory or time", option_order,
     offsetof(struct units_options, order)},
    {"name", 0, "GLOB", "only those whose whole name matches, as in '*cc1plus*'", option_text,
     offsetof(struct units_options, glob)},
    READING_LIMIT_OPTION,
    READING_JSON_OPTION,
    READING_SALVAGE_OPTION,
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
    }
}

static bool show(struct reading *reading, struct error *error) {
    const struct units_options *chosen = (const struct units_options *)reading;
    struct units units;
    bool shown = units_make(&units, &reading->selection, chosen->order, chosen->glob, error);
    if (shown) {
        print_units(reading, &units);
        struct caveats caveats = caveats_make(&reading->selection, NULL);
        if (!units.rows.count && chosen->glob)
            caveats_add(&caveats, "no unit's whole name matches '%s'; * stands for any text",
                        chosen->glob);
        else if (!units.rows.count)
            caveats_add(&caveats, "the selection has no units");
        reading_say(&caveats);
        caveats_clear(&caveats);
    }
    units_clear(&units);
    return shown;
}

int units_run(const struct command *command, int argc, char **argv) {
    struct units_options chosen = {0};
    const struct option_group groups[] = {
        {"Options", options, &chosen}, {"Filters", reading_filter_options, &chosen}, {0}};
    return reading_run(command, groups, argc, argv, &chosen.reading, show);
}
