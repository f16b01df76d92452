#include "cli/commands.h"
#include "cli/reading.h"
#include "query/kinds.h"
#include "render/annotation/annotation_view.h"

struct annotate {
    struct reading reading;
    enum assembly_syntax syntax;
    bool brief;
};

static const char *option_syntax(const char *text, void *value) {
    bool is_intel = strcmp(text, "intel") == 0;
    *(enum assembly_syntax *)value = is_intel ? SYNTAX_INTEL : SYNTAX_ATT;
    return is_intel || strcmp(text, "att") == 0 ? NULL : "att or intel";
}

static const struct command_option options[] = {
    {"syntax", 0, "SYNTAX", "att (default) or intel", option_syntax,
     offsetof(struct annotate, syntax)},
    {"brief", 0, NULL, "leave out the blocks that never ran, or have no samples", option_flag,
     offsetof(struct annotate, brief)},
    READING_SOURCE_MAP_OPTION,
    READING_JSON_OPTION,
    READING_SALVAGE_OPTION,
    {0},
};

static struct caveats gather_caveats(const struct annotations *annotations) {
    struct caveats caveats = {0};
    if (annotations->inlined)
        caveats_add(&caveats,
                    "the recording has %s only inlined; these are its instructions in the "
                    "functions around it, whose totals are the ones shown",
                    annotations->inlined);
    if (annotations->unstored)
        caveats_add(&caveats,
                    "left out: at least %s more of the functions that fit, whose code is not "
                    "stored; one that is named alone is looked for in its binary",
                    quantity_format(annotations->unstored, QUANTITY_COUNT).text);
    ARRAY_EACH (annotation, annotations->rows)
        caveats_add_all(&caveats, &annotation->caveats);
    return caveats;
}

static void print(const struct annotate *annotate, const struct annotations *annotations) {
    const struct reading *reading = &annotate->reading;
    struct caveats caveats = gather_caveats(annotations);
    if (reading->json) {
        struct json *json = json_begin(stdout);
        annotations_json(json, annotations);
        json_end(json);
    } else {
        struct terminal terminal = terminal_open(stdout);
        struct source_lines sources = {reading->selection.trace, &reading->source_map,
                                       .caveats = &caveats};
        annotations_print(&terminal, annotations, &sources, annotate->brief);
        source_lines_clear(&sources);
    }
    reading_say(&caveats);
    caveats_clear(&caveats);
}

static bool show(struct reading *reading, struct error *error) {
    const struct annotate *annotate = (struct annotate *)reading;
    struct annotations annotations = {0};
    bool shown =
        kind_check_category(query_kind(&reading->query), reading->selection.category, error) &&
        annotations_make(&annotations, &reading->selection, &reading->query, reading->function,
                         annotate->syntax, error);
    if (shown)
        print(annotate, &annotations);
    annotations_clear(&annotations);
    return shown;
}

int annotate_run(const struct command *command, int argc, char **argv) {
    struct annotate annotate = {.reading.takes_function = true};
    const struct option_group groups[] = {
        {"Options", options, &annotate},
        {"What to weigh, in place of counts", reading_kind_options, &annotate},
        {"Filters", reading_filter_options, &annotate},
        {0}};
    return reading_run(command, groups, argc, argv, &annotate.reading, show);
}
