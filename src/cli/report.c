#include "cli/commands.h"
#include "cli/reading.h"
#include "query/kinds.h"
#include "render/report/report_view.h"
#include "render/report/trim_view.h"

struct report {
    struct reading reading;
    bool trim;
};

static const struct command_option options[] = {
    {"trim", 0, NULL, "list the dynamic calls that would likely stop Julia's --trim", option_flag,
     offsetof(struct report, trim)},
    READING_SOURCE_MAP_OPTION,
    READING_JSON_OPTION,
    READING_IMPORT_OPTIONS,
    READING_SALVAGE_OPTION,
    {0},
};

static bool show_trim(struct reading *reading, struct error *error) {
    struct trim_blockers blockers;
    bool shown =
        trim_blockers_find(&blockers, reading->selection.trace, reading->query.filter, error);
    if (shown) {
        struct caveats caveats = caveats_make(&reading->selection, kind_source(KIND_DISPATCH));
        if (reading->json) {
            struct json *json = json_begin(stdout);
            trim_json(json, &blockers, &caveats);
            json_end(json);
        } else {
            struct terminal terminal = terminal_open(stdout);
            trim_print(&terminal, &blockers, &reading->source_map);
        }
        reading_say(&caveats);
        caveats_clear(&caveats);
    }
    trim_blockers_clear(&blockers);
    return shown;
}

static bool show_findings(struct reading *reading, struct error *error) {
    struct findings findings;
    struct terminal terminal = terminal_open(stdout);
    struct findings_room room =
        reading->json ? report_json_room() : report_room(&terminal, &reading->query.filter);
    bool shown = findings_make(&findings, &reading->selection, &reading->query, room, error);
    if (shown) {
        struct caveats caveats = caveats_make(&reading->selection, NULL);
        if (reading->json) {
            struct json *json = json_begin(stdout);
            report_json(json, &findings, &caveats);
            json_end(json);
        } else {
            report_print(&terminal, &findings, &reading->query.filter, &reading->source_map);
        }
        reading_say(&caveats);
        caveats_clear(&caveats);
    }
    findings_clear(&findings);
    return shown;
}

static bool show(struct reading *reading, struct error *error) {
    return ((struct report *)reading)->trim ? show_trim(reading, error)
                                            : show_findings(reading, error);
}

int report_run(const struct command *command, int argc, char **argv) {
    struct report report = {.reading.needs_only_sums = true};
    const struct option_group groups[] = {{"Options", options, &report},
                                          {"Filters", reading_filter_options, &report},
                                          {"Shapes", reading_shape_options, &report},
                                          {0}};
    return reading_run(command, groups, argc, argv, &report.reading, show);
}
