#include "query/findings/findings.h"

#include "base/order.h"
#include "query/caveats.h"
#include "query/kinds.h"
#include "query/parallel.h"
#include "query/summaries.h"

// Below these, a shortfall of samples is no more than the error of sampling.
static const double NOTABLE_SHARE = 0.02;

static double share_of(const struct unnamed_module *unnamed) {
    return unnamed->whole ? (double)unnamed->part / (double)unnamed->whole : 0;
}

// Unnamed frames matter where they are sites, since those are what the findings show. `unnamed` has
// one item for each module until it is ranked.
static void note_unnamed(struct findings *findings, const struct sites *sites) {
    const struct trace *trace = findings->trace;
    uint64_t *hidden = allocate_zeroed(trace->modules.count, sizeof *hidden);
    for (size_t index = 0; index < sites->rows.count; index++) {
        const struct site *site = &sites->rows.items[index];
        const struct trace_frame *frame = &trace->frames.items[site->frame];
        uint32_t module = trace->locations.items[frame->location].module;
        if (frame->type == FRAME_UNNAMED)
            hidden[module] = quantity_add(hidden[module], site->value);
    }
    for (size_t module = 1; module < trace->modules.count; module++) {
        struct unnamed_module here = {&trace->modules.items[module], sites->kind, hidden[module],
                                      sites->total};
        if (share_of(&findings->unnamed.items[module]) < NOTABLE_SHARE)
            findings->unnamed.items[module] = here;
    }
    free(hidden);
}

static int compare_unnamed(const void *left, const void *right) {
    return ORDER_OF(share_of(right), share_of(left));
}

static void rank_unnamed(struct findings *findings) {
    const struct sites *const parts[] = {&findings->cpu, &findings->peak.sites, &findings->live,
                                         &findings->process_peak.sites, &findings->regions};
    ARRAY_EXTEND(findings->unnamed, findings->trace->modules.count);
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        note_unnamed(findings, parts[part]);
    struct unnamed_module *items = findings->unnamed.items;
    qsort(items, findings->unnamed.count, sizeof *items, compare_unnamed);
    while (findings->unnamed.count && share_of(&items[findings->unnamed.count - 1]) < NOTABLE_SHARE)
        findings->unnamed.count--;
}

// `peak_time` may be NULL.
static bool find_sites(struct sites *sites, uint64_t *peak_time, const struct selection *selection,
                       struct query query, struct error *error) {
    query.weight = WEIGHT_OF_KIND;
    struct profile profile;
    bool found = profile_make(&profile, selection, &query, error);
    if (found)
        *sites = sites_make(&profile);
    if (peak_time)
        *peak_time = profile.peak_time;
    profile_clear(&profile);
    return found;
}

static bool find_peak(struct peak_finding *peak, const struct selection *selection,
                      struct query query, struct error *error) {
    query.kind = KIND_PEAK;
    peak->measure = query.measure;
    return find_sites(&peak->sites, &peak->time, selection, query, error);
}

// Regions are shown in place of the heap, but a JIT's back end often takes far more from that.
static bool find_process_peak(struct findings *findings, struct selection selection,
                              struct query query, struct error *error) {
    if (selection.account != ACCOUNT_REGIONS || selection.category)
        return true;
    selection.account = ACCOUNT_PROCESS;
    if (query.measure == MEASURE_BACKING)
        query.measure = MEASURE_ALLOCATED;
    return find_peak(&findings->process_peak, &selection, query, error);
}

static bool find_memory(struct findings *findings, const struct selection *selection,
                        struct query query, size_t buckets, struct error *error) {
    query.kind = KIND_LIVE;
    return find_peak(&findings->peak, selection, query, error) &&
           find_sites(&findings->live, NULL, selection, query, error) &&
           find_process_peak(findings, *selection, query, error) &&
           (!buckets || series_make(&findings->series, selection, query.measure, buckets, error));
}

static bool find_scopes(struct findings *findings, const struct selection *selection, size_t phases,
                        struct error *error) {
    struct query regions = {.kind = KIND_REGIONS};
    return (!findings->has_scopes || phases_make(&findings->phases, selection, phases, error)) &&
           (!kind_is_recorded(findings->trace, KIND_REGIONS) ||
            find_sites(&findings->regions, NULL, selection, regions, error)) &&
           counters_make(&findings->counters, selection, error);
}

static bool find_units(struct findings *findings, const struct selection *selection,
                       const struct filter *filter, struct error *error) {
    struct unit_listing listing = {.order = findings->has_memory ? UNITS_BY_MEMORY : UNITS_BY_TIME};
    if (!units_make(&findings->units, selection, listing, error))
        return false;
    findings->slowest = units_reordered(&findings->units, UNITS_BY_TIME);
    ARRAY_EACH (row, findings->units.rows)
        if (filter->unit.given && row->unit->id == filter->unit.value)
            findings->chosen = row;
    return true;
}

static bool find_imported_kind(struct findings *findings, const struct selection *selection,
                               uint32_t kind, struct error *error) {
    const struct trace_kind *row = &findings->trace->kinds.items[kind];
    if (!kind || row->shape != SHAPE_EVENT)
        return true;
    ARRAY_PUSH(findings->imported, {0});
    return find_sites(&findings->imported.items[findings->imported.count - 1], NULL, selection,
                      (struct query){.kind = trace_text(findings->trace, row->name)}, error);
}

static bool find_imported(struct findings *findings, const struct selection *selection,
                          struct error *error) {
    uint32_t own = findings->trace->import.default_kind;
    bool found = find_imported_kind(findings, selection, own, error);
    for (uint32_t kind = 1; found && kind < findings->trace->kinds.count; kind++)
        found = kind == own || find_imported_kind(findings, selection, kind, error);
    return found;
}

// The parts that need nothing of each other, in the order in which they are best started.
enum part {
    PART_MEMORY,
    PART_SCOPES,
    PART_UNITS,
    PART_SYSTEM,
    PART_CPU,
    PART_COUNT
};

struct search {
    struct findings *findings;
    const struct selection *selection;
    const struct query *query;
    struct findings_room room;
    bool is_found[PART_COUNT];
    struct error errors[PART_COUNT];
};

static void find_part(size_t part, void *state) {
    struct search *search = state;
    struct findings *findings = search->findings;
    const struct selection *selection = search->selection;
    const struct query *query = search->query, cpu = {.kind = KIND_CPU, .frames = query->frames};
    struct error *error = &search->errors[part];
    bool *is_found = &search->is_found[part];
    if (part == PART_MEMORY)
        *is_found = !findings->has_memory ||
                    find_memory(findings, selection, *query, search->room.buckets, error);
    else if (part == PART_SCOPES)
        *is_found = find_scopes(findings, selection, search->room.phases, error);
    else if (part == PART_UNITS)
        *is_found = find_units(findings, selection, &query->filter, error);
    else if (part == PART_SYSTEM)
        *is_found = trace_is_imported(findings->trace) ||
                    system_findings_make(&findings->system, selection, query->frames, error);
    else
        *is_found = !findings->has_cpu || find_sites(&findings->cpu, NULL, selection, cpu, error);
}

static bool find_parts(struct search *search, struct error *error) {
    // The parts read all that there is, several times over.
    if (search->selection->is_everything)
        summaries_keep(search->selection->trace);
    size_t rows = 0;
    ARRAY_EACH (block, search->selection->trace->blocks)
        rows += block->header.rows;
    parallel_run(PART_COUNT, rows, find_part, search);
    for (enum part part = 0; part < PART_COUNT; part++)
        if (!search->is_found[part])
            return error_set(error, "%s", search->errors[part].message);
    return true;
}

bool findings_make(struct findings *findings, const struct selection *selection,
                   const struct query *query, struct findings_room room, struct error *error) {
    const struct trace *trace = selection->trace;
    *findings = (struct findings){
        .trace = trace,
        .has_cpu = kind_is_recorded(trace, KIND_CPU),
        .has_memory = kind_is_recorded(trace, KIND_PEAK),
        .has_scopes = kind_is_recorded(trace, KIND_WALL),
        .account = selection->account,
        .measure = query->measure,
        .live_is_never_freed = selection->reaches_end,
        .end = selection->reaches_end ? selection->end : selection->to,
    };
    if (!find_parts(&(struct search){findings, selection, query, .room = room}, error))
        return false;
    if (trace_is_imported(trace))
        return find_imported(findings, selection, error);
    if (!annotations_of_counted(&findings->counted, selection, error))
        return false;
    rank_unnamed(findings);
    if (findings->has_cpu)
        findings->unsampled_cpu_time = caveats_unsampled_cpu_time(selection, findings->cpu.total);
    if (findings->regions.total &&
        !region_excess_find(&findings->excess, &findings->units, query->filter, error))
        return false;
    // Inside one compilation there is none of the user's code.
    return (findings->chosen && findings->chosen->unit->kind == UNIT_COMPILATION) ||
           runtime_findings_make(&findings->runtime, trace, query->filter, error);
}

void findings_clear(struct findings *findings) {
    sites_clear(&findings->cpu);
    ARRAY_EACH (sites, findings->imported)
        sites_clear(sites);
    free(findings->imported.items);
    sites_clear(&findings->regions);
    sites_clear(&findings->peak.sites);
    sites_clear(&findings->process_peak.sites);
    sites_clear(&findings->live);
    series_clear(&findings->series);
    phases_clear(&findings->phases);
    counters_clear(&findings->counters);
    units_clear(&findings->units);
    units_clear(&findings->slowest);
    runtime_findings_clear(&findings->runtime);
    system_findings_clear(&findings->system);
    annotations_clear(&findings->counted);
    free(findings->unnamed.items);
    *findings = (struct findings){0};
}
