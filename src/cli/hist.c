#include "cli/commands.h"
#include "cli/reading.h"
#include "query/kinds.h"
#include "render/caption.h"
#include "render/views/histogram_view.h"

struct hist_options {
    struct reading reading;
    const char *glob;
};

static const struct command_option options[] = {
    {"name", 0, "GLOB", "the scopes with such a name; with another --of, such a label", option_text,
     offsetof(struct hist_options, glob)},
    READING_JSON_OPTION,
    READING_IMPORT_OPTIONS,
    READING_SALVAGE_OPTION,
    {0},
};

static void print_heading(const struct terminal *terminal, const struct hist_options *hist,
                          const struct histogram *histogram) {
    const struct query *query = &hist->reading.query;
    const char *measure = histogram->unit == QUANTITY_BYTES ? ", by size" : ", by latency";
    char *kind = caption_title(&hist->reading.selection, query);
    char *title =
        allocate_format("%s%s%s%s", kind, hist->glob ? " of " : "", hist->glob ? hist->glob : "",
                        kind_is_io(query_kind(query)) ? measure : "");
    char *amount =
        caption_amount(histogram->total, histogram->unit, histogram->count, histogram->counted);
    char *summary =
        histogram->count > 1 && histogram->total != histogram->count
            ? allocate_format(
                  "%s, %s on average", amount,
                  quantity_format(histogram->total / histogram->count, histogram->unit).text)
            : allocate_copy(amount);
    terminal_heading(terminal, title, summary);
    fputs(histogram->count ? "\n" : "", terminal->stream);
    free(kind);
    free(title);
    free(amount);
    free(summary);
}

static void say_caveats(const struct hist_options *hist, const struct histogram *histogram) {
    const struct query *query = &hist->reading.query;
    struct caveats caveats = histogram_caveats(histogram, &hist->reading.selection);
    if (!histogram->count && hist->glob)
        caveats_add(&caveats,
                    "no %s's whole name in the selection matches '%s'; * stands for any text",
                    strcmp(query_kind(query), KIND_WALL) == 0 ? "scope" : "label", hist->glob);
    else if (!histogram->count)
        caveats_add(&caveats, "the selection has no %s of the kind %s", histogram->counted,
                    query_kind(query));
    if (kind_is_probe(query_kind(query)) && histogram->unit == QUANTITY_COUNT)
        caveats_add(&caveats, "each hit counts one; a pair of probes, recorded as BEGIN..END, has "
                              "durations");
    if (!query->kind)
        caveats_add(&caveats, "these are CPU samples; --name GLOB has the durations of scopes, and "
                              "--of alloc the sizes of blocks");
    reading_say(&caveats);
    caveats_clear(&caveats);
}

static bool print_latencies(const struct terminal *terminal, const struct hist_options *hist,
                            struct error *error) {
    struct query query = hist->reading.query;
    query.weight = WEIGHT_TIME;
    struct histogram histogram;
    if (!histogram_make(&histogram, &hist->reading.selection, &query, hist->glob, error))
        return false;
    fputc('\n', terminal->stream);
    print_heading(terminal, hist, &histogram);
    histogram_print(terminal, &histogram);
    return true;
}

static bool show(struct reading *reading, struct error *error) {
    const struct hist_options *hist = (const struct hist_options *)reading;
    struct query *query = &reading->query;
    struct histogram histogram;
    if (!kind_check_category(query_kind(query), reading->selection.category, error) ||
        !histogram_make(&histogram, &reading->selection, query, hist->glob, error))
        return false;
    if (reading->json) {
        struct json *json = json_begin(stdout);
        histogram_json(json, NULL, &histogram);
        json_end(json);
    } else {
        struct terminal terminal = terminal_open(stdout);
        print_heading(&terminal, hist, &histogram);
        histogram_print(&terminal, &histogram);
        if (kind_is_io(query_kind(query)) && !query->weight && histogram.count &&
            !print_latencies(&terminal, hist, error))
            return false;
    }
    say_caveats(hist, &histogram);
    return true;
}

static const char *check(struct reading *reading) {
    if (((const struct hist_options *)reading)->glob && !reading->query.kind)
        reading->query.kind = KIND_WALL;
    return NULL;
}

int hist_run(const struct command *command, int argc, char **argv) {
    struct hist_options hist = {.reading.check = check};
    const struct option_group groups[] = {{"Options", options, &hist},
                                          {"What to weigh", reading_kind_options, &hist},
                                          {"Filters", reading_filter_options, &hist},
                                          {0}};
    return reading_run(command, groups, argc, argv, &hist.reading, show);
}
