#include "base/name_list.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "formats/exporter.h"
#include "serve/page_export.h"

#include <inttypes.h>
#include <unistd.h>

enum format_trait {
    FORMAT_WEIGHS = 1,   // heeds --of and --weight
    FORMAT_SHAPES = 2,   // heeds --frames, --lines, --reverse and the like
    FORMAT_BINARY = 4,   // would garble a terminal
    FORMAT_COMPARES = 8, // heeds --diff and --normalize
};

static const struct export_format {
    const char *name, *help;
    const char *counted; // the singular of what it writes
    exporter *write;
    unsigned traits;
} formats[] = {
    {"pprof", "one kind, for pprof, Pyroscope and Parca", "sample", pprof_export,
     FORMAT_WEIGHS | FORMAT_BINARY},
    {"html", "the viewer in one file", "flame graph", page_export, FORMAT_COMPARES},
    {"perfetto", "a timeline of spans, waits and memory", "event", perfetto_export, 0},
    {"speedscope", "the stacks of one kind", "stack", speedscope_export,
     FORMAT_WEIGHS | FORMAT_SHAPES},
    {"sqlite", "the tables of wick sql, as a database", "row", sqlite_export, FORMAT_BINARY},
    {"precompile", "Julia code that compiles what the run compiled", "statement", precompile_export,
     0},
};

struct export_options {
    struct reading reading;
    const struct export_format *format;
    const char *output;
};

static const char *option_format(const char *text, void *value) {
    static struct name_list_text expected;
    for (size_t row = 0; row < COUNT_OF(formats); row++) {
        if (strcmp(text, formats[row].name) == 0) {
            *(const struct export_format **)value = &formats[row];
            return NULL;
        }
    }
    struct name_list names = {0};
    for (size_t row = 0; row < COUNT_OF(formats); row++)
        name_list_add(&names, "%s%s", row ? "" : "one of ", formats[row].name);
    expected = name_list_finish(&names);
    return expected.text;
}

// The caller frees it.
static char *describe_formats(void) {
    char *help = allocate_copy("one of:");
    for (size_t row = 0; row < COUNT_OF(formats); row++) {
        char *longer = allocate_format("%s\n%s: %s", help, formats[row].name, formats[row].help);
        free(help);
        help = longer;
    }
    return help;
}

static bool write_file(const struct export_options *chosen, struct export_job *job,
                       struct error *error) {
    struct output_file file;
    if (!output_file_open(&file, chosen->output, error))
        return false;
    job->stream = file.stream;
    if (chosen->format->write(job, error))
        return output_file_keep(&file, error);
    output_file_discard(&file);
    return false;
}

static bool show(struct reading *reading, struct error *error) {
    const struct export_options *chosen = (const struct export_options *)reading;
    struct export_job job = {.selection = &reading->selection,
                             .query = &reading->query,
                             .base = reading_base(reading),
                             .stream = stdout};
    bool is_file = strcmp(chosen->output, "-") != 0;
    if (!is_file)
        progress_stop();
    bool shown = is_file ? write_file(chosen, &job, error) : chosen->format->write(&job, error);
    if (reading->selection.trace->import.base && !(chosen->format->traits & FORMAT_COMPARES))
        caveats_add(&job.caveats, "the file compares two profiles, and the base is left out");
    if (shown)
        reading_say(&job.caveats);
    if (shown && is_file)
        command_say("wrote %s (%" PRIu64 " %s%s)", chosen->output, job.count,
                    chosen->format->counted, job.count == 1 ? "" : "s");
    caveats_clear(&job.caveats);
    return shown;
}

// What makes the options wrong whatever the recording is like, or NULL.
static const char *find_misfit(const struct export_options *chosen) {
    const struct query *query = &chosen->reading.query;
    unsigned traits = chosen->format->traits;
    bool has_shape = memcmp(&query->shape, &(struct tree_shape){0}, sizeof query->shape) != 0;
    if (!(traits & FORMAT_WEIGHS) && (query->kind || query->weight))
        return "takes neither --of nor --weight";
    if (!(traits & FORMAT_SHAPES) && (has_shape || query->frames))
        return "takes no shapes";
    if (!(traits & FORMAT_COMPARES) && (chosen->reading.base_path || chosen->reading.normalizes))
        return "cannot show a comparison";
    if ((traits & FORMAT_BINARY) && strcmp(chosen->output, "-") == 0 && isatty(STDOUT_FILENO))
        return "is binary; name a file, or redirect the output";
    return NULL;
}

static int parse_and_export(const struct command *command, int argc, char **argv,
                            const char *format_help) {
    struct export_options chosen = {0};
    const struct command_option options[] = {
        {"format", 0, "FORMAT", format_help, option_format,
         offsetof(struct export_options, format)},
        {"output", 'o', "OUT", "the file to write, or - for standard output", option_text,
         offsetof(struct export_options, output)},
        READING_CHART_OPTION,
        READING_IMPORT_OPTIONS,
        READING_DIFF_OPTION,
        READING_NORMALIZE_OPTION,
        READING_SAMPLE_WEIGHT_OPTION,
        READING_SALVAGE_OPTION,
        {0},
    };
    const struct option_group groups[] = {{"Options", options, &chosen},
                                          {"What to weigh", reading_kind_options, &chosen},
                                          {"Filters", reading_filter_options, &chosen},
                                          {"Shapes", reading_shape_options, &chosen},
                                          {0}};
    int status;
    if (!command_parse(command, groups, argc, argv, &status))
        return status;
    if (!chosen.format || !chosen.output)
        return command_misused(command, "%s is missing", chosen.format ? "-o OUT" : "--format");
    const char *misfit = find_misfit(&chosen);
    if (misfit)
        return command_misused(command, "--format %s %s", chosen.format->name, misfit);
    return reading_run(command, groups, argc, argv, &chosen.reading, show);
}

int export_run(const struct command *command, int argc, char **argv) {
    char *format_help = describe_formats();
    int status = parse_and_export(command, argc, argv, format_help);
    free(format_help);
    return status;
}
