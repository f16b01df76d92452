#include "cli/commands.h"
#include "cli/reading.h"
#include "render/report_view.h"

static const struct command_option options[] = {READING_JSON_OPTION, READING_SALVAGE_OPTION, {0}};

static bool show(struct reading *reading, struct error *error) {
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
            report_print(&terminal, &findings, &reading->query.filter);
        }
        reading_say(&caveats);
        caveats_clear(&caveats);
    }
    findings_clear(&findings);
    return shown;
}

int report_run(const struct command *command, int argc, char **argv) {
    struct reading reading = {0};
    const struct option_group groups[] = {{"Options", options, &reading},
                                          {"Filters", reading_filter_options, &reading},
                                          {"Shapes", reading_shape_options, &reading},
                                          {0}};
    return reading_run(command, groups, argc, argv, &reading, show);
}
