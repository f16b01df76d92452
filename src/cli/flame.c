#include "base/output_file.h"
#include "base/progress.h"
#include "cli/commands.h"
#include "cli/flame_picture.h"
#include "render/folded.h"

enum flame_format {
    FORMAT_BY_NAME,
    FORMAT_SVG,
    FORMAT_FOLDED,
};

struct flame_options {
    struct reading reading;
    struct flame_picture picture;
    const char *output;
    enum flame_format format;
};

static const char *option_format(const char *text, void *value) {
    bool is_svg = strcmp(text, "svg") == 0;
    *(enum flame_format *)value = is_svg ? FORMAT_SVG : FORMAT_FOLDED;
    return is_svg || strcmp(text, "folded") == 0 ? NULL : "svg or folded";
}

static const struct command_option options[] = {
    {"output", 'o', "OUT", "OUT.svg (default flame.svg), OUT.folded, or - for folded stacks",
     option_text, offsetof(struct flame_options, output)},
    {"format", 0, "FORMAT", "svg or folded, whatever the name; without -o, on standard output",
     option_format, offsetof(struct flame_options, format)},
    READING_CHART_OPTION,
    READING_DIFF_OPTION,
    READING_NORMALIZE_OPTION,
    READING_SAMPLE_WEIGHT_OPTION,
    READING_IMPORT_OPTIONS,
    READING_SALVAGE_OPTION,
    {0},
};

static enum flame_format format_by_name(const char *path) {
    const char *extension = strrchr(path, '.');
    if (extension && strcasecmp(extension, ".svg") == 0)
        return FORMAT_SVG;
    bool is_folded = !strcmp(path, "-") || (extension && strcasecmp(extension, ".folded") == 0);
    return is_folded ? FORMAT_FOLDED : FORMAT_BY_NAME;
}

// As in `wick flame in.folded > out.svg`. A pipe or a log says nothing of what is wanted.
static bool is_redirected_to_svg(void) {
    char *path = realpath("/proc/self/fd/1", NULL);
    bool is_svg = path && format_by_name(path) == FORMAT_SVG;
    free(path);
    return is_svg;
}

// Fails if nothing tells the format.
static bool choose_output(struct flame_options *chosen) {
    if (!chosen->output && !chosen->format && is_redirected_to_svg())
        chosen->format = FORMAT_SVG;
    if (!chosen->output)
        chosen->output = chosen->format ? "-" : "flame.svg";
    if (!chosen->format)
        chosen->format = format_by_name(chosen->output);
    return chosen->format;
}

static bool write_stream(FILE *stream, const struct flame_options *chosen,
                         const struct flame *flame, struct error *error) {
    if (chosen->format == FORMAT_SVG)
        return flame_picture_write(stream, &chosen->picture, &chosen->reading, flame, error);
    if (reading_compares(&chosen->reading))
        folded_write_compared(stream, &flame->stacks);
    else
        folded_write(stream, &flame->stacks.tree);
    return true;
}

static bool write_file(const struct flame_options *chosen, const struct flame *flame,
                       struct error *error) {
    struct output_file file;
    if (!output_file_open(&file, chosen->output, error))
        return false;
    if (write_stream(file.stream, chosen, flame, error))
        return output_file_keep(&file, error);
    error_set(error, "cannot write %s: %m", chosen->output);
    output_file_discard(&file);
    return false;
}

static bool make_flame(struct flame *flame, const struct flame_options *chosen,
                       struct error *error) {
    const struct reading *reading = &chosen->reading;
    struct profile profile;
    bool made = reading_profile(reading, &profile, &flame->caveats, error) &&
                call_tree_make(&flame->stacks.tree, &profile, &reading->query.shape, error);
    if (made)
        flame->total = flame_picture_total(&chosen->picture, &profile, &reading->query);
    profile_clear(&profile);
    return made;
}

static bool make_differential(struct flame *flame, const struct flame_options *chosen,
                              struct error *error) {
    const struct reading *reading = &chosen->reading;
    struct comparison comparison;
    bool made = reading_comparison(reading, &comparison, &flame->caveats, error) &&
                compared_tree_make(&flame->stacks, &comparison, &reading->query.shape, error);
    if (made)
        flame->total = flame_picture_change(&chosen->picture, &comparison);
    comparison_clear(&comparison);
    return made;
}

static bool show(struct reading *reading, struct error *error) {
    const struct flame_options *chosen = (const struct flame_options *)reading;
    bool is_file = strcmp(chosen->output, "-") != 0;
    struct flame flame = {0};
    bool shown = reading_compares(reading) ? make_differential(&flame, chosen, error)
                                           : make_flame(&flame, chosen, error);
    if (!is_file)
        progress_stop();
    shown = shown && (is_file ? write_file(chosen, &flame, error)
                              : write_stream(stdout, chosen, &flame, error));
    if (shown)
        reading_say(&flame.caveats);
    if (shown && is_file)
        command_say("wrote %s (%s)", chosen->output, flame.total);
    compared_tree_clear(&flame.stacks);
    caveats_clear(&flame.caveats);
    free(flame.total);
    return shown;
}

// Some options are wrong only together, whatever the recording is like.
static const char *check(struct reading *reading) {
    struct flame_options *chosen = (struct flame_options *)reading;
    if (reading->base_path && reading->query.shape.chart)
        return "--flamechart cannot show a comparison";
    return choose_output(chosen)
               ? NULL
               : "--output needs a name that ends in .svg or .folded, or -; or add --format";
}

int flame_run(const struct command *command, int argc, char **argv) {
    struct flame_options chosen = {.reading = {.check = check, .needs_only_sums = true}};
    const struct option_group groups[] = {{"Options", options, &chosen},
                                          {"The picture", flame_picture_options, &chosen.picture},
                                          {"What to weigh", reading_kind_options, &chosen},
                                          {"Filters", reading_filter_options, &chosen},
                                          {"Shapes", reading_shape_options, &chosen},
                                          {0}};
    return reading_run(command, groups, argc, argv, &chosen.reading, show);
}
