#include "base/output_file.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "render/caption.h"
#include "render/folded.h"
#include "render/svg.h"

enum {
    SUBJECT_WIDTH = 70,
    MOST_NOTES = 8,
};

struct flame_options {
    struct reading reading;
    const char *output, *title;
    uint64_t width;
};

static bool has_extension(const char *path, const char *extension) {
    const char *last = strrchr(path, '.');
    return last && strcasecmp(last, extension) == 0;
}

static const char *option_output(const char *text, void *value) {
    *(const char **)value = text;
    bool is_known =
        !strcmp(text, "-") || has_extension(text, ".svg") || has_extension(text, ".folded");
    return is_known ? NULL : "a name that ends in .svg or .folded, or -";
}

static const char *option_width(const char *text, void *value) {
    const uint64_t *width = value;
    bool fits =
        !option_count(text, value) && *width >= SVG_MINIMUM_WIDTH && *width <= SVG_MAXIMUM_WIDTH;
    return fits ? NULL : "a number from 600 to 16000";
}

static const struct command_option options[] = {
    {"output", 'o', "OUT", "OUT.svg (default flame.svg), OUT.folded, or - for folded stacks",
     option_output, offsetof(struct flame_options, output)},
    {"title", 0, "TEXT", "the picture's title", option_text, offsetof(struct flame_options, title)},
    {"width", 0, "PIXELS", "the picture's width (default 1200)", option_width,
     offsetof(struct flame_options, width)},
    READING_SALVAGE_OPTION,
    {0},
};

static bool draw(FILE *stream, const struct flame_options *flame, const struct profile *profile,
                 const struct call_tree *tree, const struct caveats *caveats, struct error *error) {
    const struct query *query = &flame->reading.query;
    char *kind = caption_title(&flame->reading.selection, query);
    char *subject = caption_subject(profile->trace, &query->filter, SUBJECT_WIDTH);
    char *total = caption_total(profile, query), *filter = caption_filter(&query->filter);
    char *title = allocate_format("%s: %s", kind, subject);
    char *subtitle = allocate_format("%s%s%s", total, *filter ? " · " : "", filter);
    size_t notes = caveats->lines.texts.count;
    bool drawn =
        svg_write(stream, tree,
                  &(struct svg_options){.title = flame->title ? flame->title : title,
                                        .subtitle = subtitle,
                                        .notes = caveats->lines.texts.items,
                                        .note_count = notes < MOST_NOTES ? notes : MOST_NOTES,
                                        .width = (unsigned)flame->width,
                                        .top_down = query->shape.reverse},
                  error);
    free(kind);
    free(subject);
    free(total);
    free(filter);
    free(title);
    free(subtitle);
    return drawn;
}

static bool write_file(const struct flame_options *flame, const struct profile *profile,
                       const struct call_tree *tree, const struct caveats *caveats,
                       struct error *error) {
    struct output_file file;
    if (!output_file_open(&file, flame->output, error))
        return false;
    if (has_extension(flame->output, ".folded")) {
        folded_write(file.stream, tree);
    } else if (!draw(file.stream, flame, profile, tree, caveats, error)) {
        error_set(error, "cannot write %s: %m", flame->output);
        output_file_discard(&file);
        return false;
    }
    return output_file_keep(&file, error);
}

static bool show(struct reading *reading, struct error *error) {
    const struct flame_options *flame = (const struct flame_options *)reading;
    bool is_file = strcmp(flame->output, "-") != 0;
    struct profile profile;
    struct caveats caveats;
    struct call_tree tree = {0};
    bool shown = reading_profile(reading, &profile, &caveats, error) &&
                 call_tree_make(&tree, &profile, &reading->query.shape, error) &&
                 (!is_file || write_file(flame, &profile, &tree, &caveats, error));
    if (shown && !is_file)
        folded_write(stdout, &tree);
    if (shown)
        reading_say(&caveats);
    if (shown && is_file) {
        char *total = caption_total(&profile, &reading->query);
        command_say("wrote %s (%s)", flame->output, total);
        free(total);
    }
    call_tree_clear(&tree);
    caveats_clear(&caveats);
    profile_clear(&profile);
    return shown;
}

int flame_run(const struct command *command, int argc, char **argv) {
    struct flame_options flame = {.output = "flame.svg"};
    const struct option_group groups[] = {{"Options", options, &flame},
                                          {"What to weigh", reading_kind_options, &flame},
                                          {"Filters", reading_filter_options, &flame},
                                          {"Shapes", reading_shape_options, &flame},
                                          {0}};
    return reading_run(command, groups, argc, argv, &flame.reading, show);
}
