// A question may fail, as on a malformed block. It may not crash, leak, hang or contradict another.
#include "formats/exporter.h"
#include "formats/import.h"
#include "fuzz.h"
#include "query/comparison/compared_sites.h"
#include "query/comparison/compared_tree.h"
#include "query/findings/findings.h"
#include "query/histogram.h"
#include "query/inventory.h"
#include "query/kinds.h"
#include "query/timeline/tracks.h"
#include "trace/sources.h"

#undef NDEBUG // a failed assertion is what the fuzzer looks for
#include <assert.h>
#include <unistd.h>

static void ask_tree(const struct selection *selection, const struct query *query) {
    struct error error;
    struct profile profile;
    struct call_tree tree = {0};
    if (profile_make(&profile, selection, query, &error) &&
        call_tree_make(&tree, &profile, &query->shape, &error)) {
        struct sites sites = sites_make(&profile);
        assert(sites.total == profile.total && tree.nodes[0].total == profile.total);
        sites_clear(&sites);
    }
    call_tree_clear(&tree);
    profile_clear(&profile);
}

// With the file's own base, or else with all of itself.
static void ask_difference(const struct selection *selection, const struct query *query) {
    const struct trace *trace = selection->trace;
    struct error error;
    struct selection base;
    struct caveats caveats = {0};
    struct comparison comparison = {0};
    struct compared_tree tree = {0};
    if (selection_make(&base, trace->import.base ? trace->import.base : trace, &(struct filter){0},
                       &error) &&
        comparison_make(&comparison, &base, selection, query, query->shape.lines, &caveats,
                        &error) &&
        compared_tree_make(&tree, &comparison, &query->shape, &error)) {
        struct compared_sites sites = compared_sites_make(&comparison);
        compared_sites_clear(&sites);
    }
    compared_tree_clear(&tree);
    comparison_clear(&comparison);
    caveats_clear(&caveats);
    selection_clear(&base);
}

static void ask_histogram(const struct selection *selection, const struct query *query) {
    histogram_make(&(struct histogram){0}, selection, query, NULL, &(struct error){""});
}

static void ask_report(const struct selection *selection, const struct query *query) {
    struct findings findings;
    findings_make(&findings, selection, query, (struct findings_room){.phases = 5, .buckets = 7},
                  &(struct error){""});
    findings_clear(&findings);
}

static void ask_timeline(const struct selection *selection, const struct query *query) {
    (void)query;
    struct tracks tracks;
    tracks_make(&tracks, selection, 16, 3, &(struct error){""});
    tracks_clear(&tracks);
}

static void ask_inventory(const struct selection *selection, const struct query *query) {
    (void)query;
    struct inventory inventory = {0};
    if (selection->is_everything)
        inventory_make(&inventory, selection, &(struct error){""});
    inventory_clear(&inventory);
    ARRAY_EACH (file, selection->trace->source_files)
        free(sources_read_embedded(selection->trace, file->path));
}

static bool export_to(byte_array *bytes, exporter *write, const struct selection *selection,
                      const struct query *query) {
    struct export_job job = {.selection = selection, .query = query};
    job.stream = open_memstream((char **)&bytes->items, &bytes->count);
    bool is_written = write(&job, &(struct error){""});
    fclose(job.stream);
    caveats_clear(&job.caveats);
    return is_written;
}

static uint64_t total_of(const struct selection *selection, const struct query *query) {
    struct profile profile;
    bool is_made = profile_make(&profile, selection, query, &(struct error){""});
    uint64_t total = is_made ? profile.total : 0;
    profile_clear(&profile);
    return total;
}

static uint64_t imported_total(byte_array bytes) {
    struct error error;
    struct memory_file file = memory_file_of(bytes);
    struct trace *trace = import_open(file.path, &(struct import_options){0}, &error);
    struct selection selection = {0};
    uint64_t total = 0;
    if (trace && selection_make(&selection, trace, &(struct filter){0}, &error))
        total = total_of(&selection, &(struct query){.kind = kind_resolve(trace, NULL)});
    selection_clear(&selection);
    trace_close(trace);
    close(file.descriptor);
    return total;
}

static void ask_pprof(const struct selection *selection, const struct query *query) {
    byte_array bytes = {0};
    if (export_to(&bytes, pprof_export, selection, query))
        assert(imported_total(bytes) == total_of(selection, query));
    free(bytes.items);
}

static void ask_other_exports(const struct selection *selection, const struct query *query) {
    exporter *const exporters[] = {speedscope_export, perfetto_export, precompile_export};
    for (size_t index = 0; index < COUNT_OF(exporters); index++) {
        byte_array bytes = {0};
        export_to(&bytes, exporters[index], selection, query);
        free(bytes.items);
    }
}

static void list_kind(const char *kind, void *kinds) {
    ARRAY_PUSH(*(text_array *)kinds, kind);
}

static struct query choose_query(struct fuzz_input *input, const struct trace *trace) {
    struct query query = {0};
    text_array kinds = {0};
    kinds_visit(trace, list_kind, &kinds);
    query.kind =
        kinds.count ? kinds.items[fuzz_choose(input, kinds.count)] : kind_resolve(trace, NULL);
    free(kinds.items);
    query.measure = fuzz_choose(input, MEASURE_COUNT);
    query.weight = fuzz_choose(input, 3) ? WEIGHT_OF_KIND : fuzz_choose(input, WEIGHT_TIME + 1);
    query.shape.lines = fuzz_choose(input, 2);
    query.shape.reverse = fuzz_choose(input, 2);
    query.shape.collapse_recursion = fuzz_choose(input, 2);
    query.shape.wakers = fuzz_choose(input, 2);
    if (!fuzz_choose(input, 3))
        query.filter.from = trace->end_time / 8 * fuzz_choose(input, 4);
    if (!fuzz_choose(input, 3))
        query.filter.to = (struct optional_number){true, trace->end_time / 2 + 1};
    if (!fuzz_choose(input, 4))
        query.filter.unit = (struct optional_number){true, fuzz_choose(input, trace->units.count)};
    return query;
}

// A few for each input, since asking all would leave little time for reading.
void fuzz_ask(struct fuzz_input *input, const struct trace *trace) {
    static void (*const questions[])(const struct selection *, const struct query *) = {
        ask_tree,  ask_tree,          ask_histogram, ask_report,    ask_inventory,
        ask_pprof, ask_other_exports, ask_timeline,  ask_difference};
    for (unsigned round = 0; round < 2; round++) {
        struct query query = choose_query(input, trace);
        size_t question = fuzz_choose(input, COUNT_OF(questions));
        query.shape.chart = question == 0;
        struct selection selection;
        if (selection_make(&selection, trace, &query.filter, &(struct error){""}))
            questions[question](&selection, &query);
        selection_clear(&selection);
    }
}
