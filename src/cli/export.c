#include "base/output_file.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "formats/exporter.h"
#include "serve/page_export.h"

#include <inttypes.h>

// Its option's help, below, describes each.
static const struct export_format {
    const char *name;
    const char *counted; // the singular of what it writes
    exporter *write;
} formats[] = {
    {"html", "flame graph", page_export},
    {"precompile", "statement", precompile_export},
};

#define FORMAT_NAMES "html or precompile"

struct export_options {
    struct reading reading;
    const struct export_format *format;
    const char *output;
};

static const char *option_format(const char *text, void *value) {
    for (size_t row = 0; row < COUNT_OF(formats); row++) {
        if (strcmp(text, formats[row].name) == 0) {
            *(const struct export_format **)value = &formats[row];
            return NULL;
        }
    }
    return FORMAT_NAMES;
}

static const struct command_option options[] = {
    {"format", 0, "FORMAT", "html: the viewer in one file; precompile: Julia code", option_format,
     offsetof(struct export_options, format)},
    {"output", 'o', "OUT", "the file to write, or - for standard output", option_text,
     offsetof(struct export_options, output)},
    READING_SALVAGE_OPTION,
    {0},
};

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
    struct export_job job = {
        .selection = &reading->selection, .query = &reading->query, .stream = stdout};
    bool is_file = strcmp(chosen->output, "-") != 0;
    bool shown = is_file ? write_file(chosen, &job, error) : chosen->format->write(&job, error);
    if (shown)
        reading_say(&job.caveats);
    if (shown && is_file)
        command_say("wrote %s (%" PRIu64 " %s%s)", chosen->output, job.count,
                    chosen->format->counted, job.count == 1 ? "" : "s");
    caveats_clear(&job.caveats);
    return shown;
}

int export_run(const struct command *command, int argc, char **argv) {
    struct export_options chosen = {0};
    const struct option_group groups[] = {
        {"Options", options, &chosen}, {"Filters", reading_filter_options, &chosen}, {0}};
    // What is missing is wrong usage, whatever the recording is like.
    int status;
    if (!command_parse(command, groups, argc, argv, &status))
        return status;
    if (!chosen.format || !chosen.output)
        return command_misused(command, "%s is missing", chosen.format ? "-o OUT" : "--format");
    return reading_run(command, groups, argc, argv, &chosen.reading, show);
}
