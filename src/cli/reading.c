#include "cli/reading.h"

#include "base/progress.h"
#include "base/text.h"
#include "query/kinds.h"

#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

enum {
    TERMINAL_ROWS = 30,
    MOST_CAVEATS = 8,
    LARGE_BLOCK = 2 << 20,
};

static struct trace *open_file(const struct reading *reading, const char *path,
                               struct error *error) {
    const struct query *query = &reading->query;
    struct import_options options = reading->import;
    options.salvage = reading->salvage;
    options.keeps_order = !reading->needs_only_sums || query->shape.chart || query->filter.from ||
                          query->filter.to.given;
    struct trace *trace = import_open(path, &options, error);
    if (!trace || !trace_is_imported(trace))
        return trace;
    // An imported file's queries make a few large tables, which glibc would soon stop giving back.
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    if (trace->import.base && !options.columns && !strcmp(trace->import.format, "folded"))
        command_say("%s seems to have two columns of weights; if its names end in numbers, add "
                    "--columns 1",
                    trace->name);
    return trace;
}

// Sets `opened` if the base is a file of its own.
static bool select_base(struct reading *reading, struct trace **opened, struct error *error) {
    const struct trace *current = reading->selection.trace;
    if (reading->base_path && !(*opened = open_file(reading, reading->base_path, error)))
        return false;
    const struct trace *base = *opened ? *opened : current->import.base;
    return !base ||
           comparison_select_base(&reading->base, base, current, &reading->query.filter, error);
}

// One that was given and means nothing without a base, or NULL.
static const char *option_of_comparison(const struct reading *reading) {
    if (reading->fail_above.whole)
        return "--fail-above";
    if (reading->sample_weight.given)
        return "--sample-weight";
    return reading->normalizes ? "--normalize" : NULL;
}

// What is wrong with the options together, or NULL.
static const char *find_misuse(struct reading *reading, const char *path) {
    const struct filter *filter = &reading->query.filter;
    if (filter->to.given && filter->to.value < filter->from)
        return "--to is before --from";
    if (reading->query.shape.wakers && !reading->query.kind)
        reading->query.kind = KIND_OFF_CPU;
    if (reading->query.shape.wakers && strcmp(reading->query.kind, KIND_OFF_CPU) != 0)
        return "only --of off-cpu has --wakers";
    if (reading->base_path && !strcmp(path, "-") && !strcmp(reading->base_path, "-"))
        return "only one of BASE and FILE can be standard input";
    return reading->check ? reading->check(reading) : NULL;
}

// What a command did not find may be in the part that is gone.
static void say_early_end(const struct trace *trace) {
    struct caveats caveats = {0};
    if (trace)
        caveats_add_early_end(&caveats, trace);
    reading_say(&caveats);
    caveats_clear(&caveats);
}

static int open_and_show(const struct command *command, struct reading *reading, const char *path,
                         reading_view *view) {
    struct error error;
    progress_start("reading");
    struct trace *trace = open_file(reading, path, &error);
    if (trace)
        reading->query.kind = kind_resolve(trace, reading->query.kind);
    struct trace *base = NULL;
    bool succeeded = trace &&
                     selection_make(&reading->selection, trace, &reading->query.filter, &error) &&
                     select_base(reading, &base, &error);
    bool lacks_base = succeeded && !reading_compares(reading) && option_of_comparison(reading);
    succeeded = succeeded && !lacks_base && view(reading, &error);
    progress_stop();
    if (!succeeded && !lacks_base) {
        say_early_end(trace);
        say_early_end(base);
    }
    selection_clear(&reading->selection);
    selection_clear(&reading->base);
    trace_close(trace);
    trace_close(base);
    if (lacks_base)
        return command_misused(command, "%s needs --diff BASE, or folded stacks with two columns",
                               option_of_comparison(reading));
    return succeeded ? EXIT_SUCCESS : command_failed(&error);
}

static int parse_and_run(const struct command *command, const struct option_group *groups, int argc,
                         char **argv, struct reading *reading, reading_view *view) {
    int status;
    char **operands = command_parse(command, groups, argc, argv, &status);
    if (!operands)
        return status;
    size_t count = 0, most = reading->takes_function ? 2 : 1;
    while (operands[count])
        count++;
    if (count > most)
        return command_misused(command, "unexpected argument '%s'", operands[most]);
    if (reading->takes_function &&
        (!count || (count == 1 && text_matches_any(operands[0], (const char *[]){"*.wick", NULL}))))
        return command_misused(command, "name a function, or a glob such as '*'");
    if (reading->takes_function)
        reading->function = operands[--count];
    const char *path = count ? operands[0] : COMMAND_DEFAULT_FILE;
    const char *misuse = find_misuse(reading, path);
    return misuse ? command_misused(command, "%s", misuse)
                  : open_and_show(command, reading, path, view);
}

int reading_run(const struct command *command, const struct option_group *groups, int argc,
                char **argv, struct reading *reading, reading_view *view) {
    int status = parse_and_run(command, groups, argc, argv, reading, view);
    free(reading->source_map.rules.items);
    return status;
}

bool reading_profile(const struct reading *reading, struct profile *profile,
                     struct caveats *caveats, struct error *error) {
    *caveats = (struct caveats){0};
    if (!profile_make(profile, &reading->selection, &reading->query, error))
        return false;
    if (!kind_check_category(query_kind(&reading->query), reading->selection.category, error))
        return false;
    *caveats = caveats_of_profile(&reading->selection, profile);
    return true;
}

bool reading_comparison(const struct reading *reading, struct comparison *comparison,
                        struct caveats *caveats, struct error *error) {
    *caveats = (struct caveats){0};
    if (!comparison_make(comparison, &reading->base, &reading->selection, &reading->query,
                         reading->normalizes, caveats, error))
        return false;
    if (reading->sample_weight.given)
        comparison_set_sample_weight(comparison, reading->sample_weight.value);
    return true;
}

size_t reading_limit(const struct reading *reading) {
    if (reading->limit.given)
        return reading->limit.value ? reading->limit.value : SIZE_MAX;
    return !reading->json && isatty(STDOUT_FILENO) ? TERMINAL_ROWS : SIZE_MAX;
}

void reading_say_omitted(size_t count, size_t limit) {
    fflush(stdout);
    if (count > limit)
        command_say("%s more not shown; -n 0 shows all",
                    quantity_format(count - limit, QUANTITY_COUNT).text);
}

void reading_say(const struct caveats *caveats) {
    size_t count = caveats->lines.texts.count;
    fflush(stdout);
    for (size_t index = 0; index < count && index < MOST_CAVEATS; index++)
        command_say("%s", caveats->lines.texts.items[index]);
    if (count > MOST_CAVEATS)
        command_say("%zu more like these are in 'wick info'", count - MOST_CAVEATS);
}
