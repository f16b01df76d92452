#include "cli/commands.h"
#include "cli/reading.h"
#include "render/caption.h"
#include "render/sites_view.h"

static const struct command_option options[] = {
    READING_LIMIT_OPTION, READING_JSON_OPTION, READING_COMPAT_OPTION, READING_SALVAGE_OPTION, {0},
};

static void print_table(const struct reading *reading, const struct profile *profile,
                        const struct sites *sites) {
    struct terminal terminal = terminal_open(stdout);
    char *title = caption_title(&reading->selection, &reading->query);
    char *total = caption_total(profile, &reading->query);
    terminal_print(&terminal, STYLE_HEADING, "%s", title);
    terminal_print(&terminal, STYLE_PLAIN, ": %s", total);
    fputs(sites->rows.count ? "\n\n" : "\n", stdout);
    sites_print(&terminal, sites, reading_limit(reading));
    reading_say_omitted(sites->rows.count, reading_limit(reading));
    free(title);
    free(total);
}

static bool show(struct reading *reading, struct error *error) {
    struct profile profile;
    struct caveats caveats;
    bool shown = reading_profile(reading, &profile, &caveats, error);
    if (shown) {
        struct sites sites = sites_make(&profile);
        if (reading->json) {
            struct json *json = json_begin(stdout);
            sites_json(json, NULL, &sites, reading_limit(reading));
            json_end(json);
        } else {
            print_table(reading, &profile, &sites);
        }
        reading_say(&caveats);
        sites_clear(&sites);
    }
    caveats_clear(&caveats);
    profile_clear(&profile);
    return shown;
}

int top_run(const struct command *command, int argc, char **argv) {
    struct reading reading = {.needs_only_sums = true};
    const struct option_group groups[] = {{"Options", options, &reading},
                                          {"What to weigh", reading_kind_options, &reading},
                                          {"Filters", reading_filter_options, &reading},
                                          {"Shapes", reading_shape_options, &reading},
                                          {0}};
    return reading_run(command, groups, argc, argv, &reading, show);
}
