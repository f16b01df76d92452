#include "cli/commands.h"
#include "cli/fail_above.h"
#include "render/caption.h"
#include "render/change_text.h"
#include "render/views/compared_view.h"
#include "render/views/sites_view.h"

static const struct command_option options[] = {
    READING_LIMIT_OPTION, READING_JSON_OPTION, READING_IMPORT_OPTIONS, READING_SALVAGE_OPTION, {0},
};

static const struct command_option comparing_options[] = {
    READING_DIFF_OPTION,
    READING_NORMALIZE_OPTION,
    FAIL_ABOVE_OPTION,
    READING_SAMPLE_WEIGHT_OPTION,
    {0},
};

// Frees `total`.
static struct terminal print_heading(const struct reading *reading, char *total,
                                     const struct sites *sites) {
    struct terminal terminal = terminal_open(stdout);
    char *title = caption_title(&reading->selection, &reading->query);
    terminal_heading(&terminal, title, total);
    fputs(sites->rows.count ? "\n" : "", stdout);
    free(title);
    free(total);
    return terminal;
}

static void print_table(const struct reading *reading, const struct profile *profile,
                        const struct sites *sites) {
    struct terminal terminal =
        print_heading(reading, caption_total(profile, &reading->query), sites);
    sites_print(&terminal, sites, reading_limit(reading));
    reading_say_omitted(sites->rows.count, reading_limit(reading));
}

static void print_changes(const struct reading *reading, const struct comparison *comparison,
                          const struct compared_sites *compared) {
    size_t limit = reading_limit(reading);
    if (reading->json) {
        struct json *json = json_begin(stdout);
        compared_sites_json(json, NULL, compared, reading->fail_above, limit);
        json_end(json);
    } else {
        struct terminal terminal =
            print_heading(reading, change_of_total(comparison), &compared->sites);
        compared_sites_print(&terminal, compared, limit);
        reading_say_omitted(compared->sites.rows.count, limit);
    }
}

static bool show_changes(const struct reading *reading, struct error *error) {
    struct comparison comparison;
    struct caveats caveats;
    bool passes = reading_comparison(reading, &comparison, &caveats, error);
    if (passes) {
        struct compared_sites compared = compared_sites_make(&comparison);
        print_changes(reading, &comparison, &compared);
        if (compared.is_by_function)
            caveats_add(&caveats,
                        "only one side has source lines, so each site is the innermost function");
        reading_say(&caveats);
        struct growth_limit limit = reading->fail_above;
        if (limit.whole) {
            fail_above_say_doubts(&comparison, limit);
            passes = fail_above_decide(regressions_of_sites(&compared, limit), compared.sites.unit,
                                       limit, &comparison.flaws, error);
        }
        compared_sites_clear(&compared);
    }
    caveats_clear(&caveats);
    comparison_clear(&comparison);
    return passes;
}

static bool show(struct reading *reading, struct error *error) {
    if (reading_compares(reading))
        return show_changes(reading, error);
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
                                          {"Comparing", comparing_options, &reading},
                                          {"Filters", reading_filter_options, &reading},
                                          {"Shapes", reading_shape_options, &reading},
                                          {0}};
    return reading_run(command, groups, argc, argv, &reading, show);
}
