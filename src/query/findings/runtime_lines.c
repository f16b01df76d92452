#include "query/findings/runtime_lines.h"

#include "query/events.h"
#include "query/findings/own_work.h"
#include "query/kinds.h"

#include <ctype.h>

#define CATEGORY_OBJECTS "objects"
#define TAG_RECOMPILE "recompile"
#define PHASE_MARK "mark"

static struct runtime_line *line_of(struct runtime_lines *lines, const struct site *site) {
    uint64_t key = map_pair(interner_add(&lines->files, site->file), site->line);
    uint64_t number = map_get(&lines->numbers, key);
    if (!number) {
        ARRAY_PUSH(lines->rows, (struct runtime_line){.file = site->file, .line = site->line});
        number = lines->rows.count;
        map_put(&lines->numbers, key, number);
    }
    return &lines->rows.items[number - 1];
}

static void add_total(struct runtime_total *total, uint64_t value, uint64_t count) {
    total->value = quantity_add(total->value, value);
    total->count = quantity_add(total->count, count);
}

static void add_site(struct runtime_lines *lines, enum runtime_cost cost, struct site site) {
    if (cost == COST_CONVERSION && !(*site.detail && site.amount))
        return;
    if (cost == COST_CONVERSION)
        site.value = site.amount;
    struct line_sum *sum = &line_of(lines, &site)->sums[cost];
    sum->value = quantity_add(sum->value, site.value);
    sum->count = quantity_add(sum->count, site.count);
    if (!sum->largest.function || site.value > sum->largest.value)
        sum->largest = site;
    add_total(&lines->own[cost], site.value, site.count);
}

// Of callees with about as many calls, one is the cause of the others: `total += area(shape)` calls
// + dynamically because it so calls area. That is likely the one with the most signatures, and not
// an operator.
static bool outranks(const struct callee *callee, const struct runtime_line *line) {
    uint64_t margin = line->callee_calls / 100;
    if (callee->calls < line->callee_calls - margin)
        return false;
    if (callee->calls > quantity_add(line->callee_calls, margin))
        return true;
    if (callee->signatures != line->callee_signatures)
        return callee->signatures > line->callee_signatures;
    return !isalpha((unsigned char)*line->sums[COST_DISPATCH].largest.label);
}

static void choose_callees(struct runtime_lines *lines, const struct sites *sites) {
    struct callee *callees = callees_of(sites);
    for (const struct callee *callee = callees; callee < callees + sites->rows.count; callee++) {
        struct runtime_line *line = line_of(lines, callee->commonest);
        if (!outranks(callee, line))
            continue;
        line->callee_calls = callee->calls;
        line->callee_signatures = callee->signatures;
        line->sums[COST_DISPATCH].largest = *callee->commonest;
    }
    free(callees);
}

// Clears the sites.
static void add_sites(struct runtime_lines *lines, enum runtime_cost cost, struct sites *sites) {
    ARRAY_EACH (site, sites->rows)
        add_site(lines, cost, *site);
    if (cost == COST_DISPATCH)
        choose_callees(lines, sites);
    add_total(&lines->all[cost], sites->total, sites->count);
    sites_clear(sites);
}

static bool add_kind(struct runtime_lines *lines, enum runtime_cost cost, const char *kind,
                     const struct selection *selection, struct error *error) {
    struct sites sites;
    bool found = own_work_sites(&sites, selection, kind, error);
    add_sites(lines, cost, &sites);
    return found;
}

// By unit. The caller frees the array.
static bool *recompilations(const struct trace *trace) {
    bool *repeats = allocate_zeroed(trace->units.count, sizeof *repeats);
    ARRAY_EACH (tag, trace->tags)
        repeats[tag->unit] |= strcmp(trace_text(trace, tag->key), TAG_RECOMPILE) == 0;
    return repeats;
}

const char *runtime_recompilation_tag(const struct trace *trace, const char *name,
                                      const char *key) {
    bool *repeats = recompilations(trace);
    const char *value = NULL;
    ARRAY_EACH (tag, trace->tags)
        if (repeats[tag->unit] && strcmp(trace_text(trace, tag->key), key) == 0 &&
            strcmp(trace_text(trace, trace->units.items[tag->unit].name), name) == 0)
            value = trace_text(trace, tag->value);
    free(repeats);
    return value;
}

static bool add_compilations(struct runtime_lines *lines, enum runtime_cost cost,
                             struct selection selection, struct error *error) {
    const struct trace *trace = selection.trace;
    bool *repeats = recompilations(trace);
    bool *contexts = allocate_zeroed(trace->contexts.count, sizeof *contexts);
    for (size_t row = 0; row < trace->contexts.count; row++)
        contexts[row] = selection.contexts[row] &&
                        repeats[trace->contexts.items[row].unit] == (cost == COST_RECOMPILATION);
    selection.contexts = contexts;
    selection.is_everything = false;
    bool found = add_kind(lines, cost, KIND_COMPILE, &selection, error);
    add_total(&lines->compilations, lines->all[cost].value, lines->all[cost].count);
    free(contexts);
    free(repeats);
    return found;
}

static bool visit(const struct selection *selection, const char *kind, event_visitor *visitor,
                  void *state, struct error *error) {
    return events_visit(selection, trace_find_kind(selection->trace, kind), visitor, state, error);
}

static void add_event(const struct trace_event *event, void *total) {
    add_total(total, event->weight, event->count);
}

struct pause_search {
    struct profile profile; // of the events that are findings
    const bool *is_forced;  // by stack
    struct runtime_total unforced;
};

static void add_to_profile(struct profile *profile, const struct trace_event *event) {
    profile_add(profile, (struct profile_entry){.context = event->context,
                                                .stack = event->stack,
                                                .value = event->weight,
                                                .count = event->count});
}

static void add_safepoint(const struct trace_event *event, void *state) {
    struct pause_search *search = state;
    if (event->weight < SLOW_SAFEPOINT_NANOSECONDS)
        return;
    add_to_profile(&search->profile, event);
    if (!search->is_forced[event->stack])
        add_event(event, &search->unforced);
}

static void add_collection(const struct trace_event *event, void *state) {
    struct pause_search *search = state;
    if (search->is_forced[event->stack])
        add_to_profile(&search->profile, event);
    else
        add_event(event, &search->unforced);
}

static bool add_pauses(struct runtime_lines *lines, enum runtime_cost cost,
                       const struct selection *selection, struct runtime_total *unforced,
                       struct error *error) {
    const char *kind = cost == COST_SAFEPOINT ? KIND_SAFEPOINT : KIND_GC;
    bool *is_forced = own_work_forcing_stacks(selection->trace);
    struct pause_search search = {.profile = {.trace = selection->trace, .kind = kind},
                                  .is_forced = is_forced};
    bool found = visit(selection, kind, cost == COST_SAFEPOINT ? add_safepoint : add_collection,
                       &search, error);
    struct sites sites = own_work_sites_of(&search.profile);
    add_sites(lines, cost, &sites);
    *unforced = search.unforced;
    map_clear(&search.profile.places);
    map_clear(&search.profile.entry_numbers);
    profile_clear(&search.profile);
    free(is_forced);
    return found;
}

struct mark_search {
    const struct trace *trace;
    uint64_t time;
};

static void add_marking(const struct trace_event *event, void *state) {
    struct mark_search *search = state;
    const struct trace *trace = search->trace;
    uint32_t scope = trace->contexts.items[event->context].scope;
    uint32_t frame = trace->frames_of[trace->stacks.items[scope].location].first;
    if (strcmp(trace_text(trace, trace->frames.items[frame].function), PHASE_MARK) == 0)
        search->time = quantity_add(search->time, event->duration);
}

static bool time_pauses(struct runtime_lines *lines, const struct selection *selection,
                        struct error *error) {
    struct runtime_total waits, *pauses = &lines->pauses;
    struct mark_search marking = {selection->trace, 0};
    if (!add_pauses(lines, COST_SAFEPOINT, selection, &waits, error) ||
        !add_pauses(lines, COST_FORCED_COLLECTION, selection, pauses, error) ||
        (lines->collections.count && !visit(selection, KIND_WALL, add_marking, &marking, error)))
        return false;
    pauses->value -= waits.value < pauses->value ? waits.value : pauses->value;
    lines->mark_time = marking.time;
    return true;
}

static bool add_all(struct runtime_lines *lines, struct selection *selection, struct error *error) {
    if (!visit(selection, KIND_GC, add_event, &lines->collections, error) ||
        !add_compilations(lines, COST_COMPILATION, *selection, error) ||
        !add_compilations(lines, COST_RECOMPILATION, *selection, error))
        return false;
    own_work_drop_compilations(selection);
    if (!add_kind(lines, COST_DISPATCH, KIND_DISPATCH, selection, error) ||
        !add_kind(lines, COST_CONVERSION, KIND_CONVERT, selection, error) ||
        !add_kind(lines, COST_SURVIVAL, KIND_SURVIVED, selection, error) ||
        (selection->category && !add_kind(lines, COST_ALLOCATION, KIND_ALLOC, selection, error)) ||
        !time_pauses(lines, selection, error))
        return false;
    own_work_drop_collections(selection);
    return !lines->rows.count || add_kind(lines, COST_CPU, KIND_CPU, selection, error);
}

bool runtime_lines_make(struct runtime_lines *lines, const struct trace *trace,
                        struct filter filter, struct error *error) {
    *lines = (struct runtime_lines){0};
    filter.category = NULL;
    ARRAY_EACH (category, trace->categories)
        if (category->account == ACCOUNT_PROCESS &&
            strcmp(trace_text(trace, category->name), CATEGORY_OBJECTS) == 0)
            filter.category = CATEGORY_OBJECTS;
    struct selection selection;
    bool made =
        selection_make(&selection, trace, &filter, error) && add_all(lines, &selection, error);
    selection_clear(&selection);
    return made;
}

void runtime_lines_clear(struct runtime_lines *lines) {
    free(lines->rows.items);
    interner_clear(&lines->files);
    map_clear(&lines->numbers);
    *lines = (struct runtime_lines){0};
}
