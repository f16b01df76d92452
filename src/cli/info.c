#include "cli/commands.h"
#include "cli/reading.h"
#include "render/views/info_view.h"

static const struct command_option options[] = {
    READING_JSON_OPTION, READING_IMPORT_OPTIONS, READING_SALVAGE_OPTION, {0}};

static bool show(struct reading *reading, struct error *error) {
    struct inventory inventory;
    bool shown = inventory_make(&inventory, &reading->selection, error);
    if (shown && reading->json) {
        struct json *json = json_begin(stdout);
        info_json(json, &inventory);
        json_end(json);
    } else if (shown) {
        struct terminal terminal = terminal_open(stdout);
        info_print(&terminal, &inventory);
    }
    inventory_clear(&inventory);
    return shown;
}

int info_run(const struct command *command, int argc, char **argv) {
    struct reading reading = {.needs_only_sums = true};
    const struct option_group groups[] = {{"Options", options, &reading}, {0}};
    return reading_run(command, groups, argc, argv, &reading, show);
}
