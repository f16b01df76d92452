#include "query/units.h"

#include "base/order.h"
#include "base/quantity.h"
#include "query/events.h"
#include "query/memory/unit_peaks.h"
#include "query/stacks/user_code.h"

#include <fnmatch.h>

// Until the list is filtered, a unit's number is the number of its row.
static struct unit_row *row_of(const struct units *units, const struct trace_event *event) {
    return &units->rows.items[units->trace->contexts.items[event->context].unit];
}

static void add_cpu_time(const struct trace_event *event, void *units) {
    struct unit_row *row = row_of(units, event);
    row->cpu_time = quantity_add(row->cpu_time, event->weight);
}

static void add_regions(const struct trace_event *event, void *units) {
    struct unit_row *row = row_of(units, event);
    row->regions = quantity_add(row->regions, event->count);
}

static const struct trace_frame *innermost_user_frame(const struct trace *trace, uint32_t stack) {
    for (; stack; stack = trace->stacks.items[stack].parent) {
        struct trace_frame_range range = trace->frames_of[trace->stacks.items[stack].location];
        for (uint32_t row = range.first + range.count; row-- > range.first;)
            if (frame_is_user_code(trace, &trace->frames.items[row]))
                return &trace->frames.items[row];
    }
    return NULL;
}

// A compilation may be in many pieces, of which the last has the count.
static void add_trigger(const struct trace_event *event, void *state) {
    const struct units *units = state;
    struct unit_row *row = row_of(units, event);
    if (event->count && row->unit->kind == UNIT_COMPILATION)
        row->trigger = innermost_user_frame(units->trace, event->stack);
}

static bool find_triggers(struct units *units, const struct selection *selection,
                          struct error *error) {
    struct selection later = *selection;
    later.to = UINT64_MAX;
    return events_visit(&later, trace_find_kind(units->trace, KIND_COMPILE), add_trigger, units,
                        error);
}

struct resident_search {
    struct units *units;
    uint64_t from;
    struct unit_peak *at_start; // by unit: the last sample before the range
};

static void raise_backing(struct unit_row *row, struct unit_peak level) {
    if (row->account == ACCOUNT_PROCESS && level.bytes > row->peaks[MEASURE_BACKING].bytes)
        row->peaks[MEASURE_BACKING] = level;
}

static void add_resident(const struct trace_event *event, void *state) {
    struct resident_search *search = state;
    struct unit_row *row = row_of(search->units, event);
    // It is the whole process's, whatever compilation was going on.
    while (row->unit->kind != UNIT_PROCESS && row->unit->parent)
        row = &search->units->rows.items[row->unit->parent];
    struct unit_peak *at_start = &search->at_start[row->unit->id];
    if (event->time >= search->from)
        raise_backing(row, (struct unit_peak){event->weight, event->time});
    else if (event->time >= at_start->time)
        *at_start = (struct unit_peak){event->weight, event->time};
}

// A level holds until the next sample, so the search begins before the range.
static bool find_resident_peaks(struct units *units, const struct selection *selection,
                                struct error *error) {
    struct resident_search search = {units, selection->from,
                                     allocate_zeroed(units->rows.count, sizeof *search.at_start)};
    struct selection earlier = *selection;
    earlier.from = 0;
    bool found = events_visit(&earlier, trace_find_kind(units->trace, KIND_RESIDENT), add_resident,
                              &search, error);
    for (size_t number = 1; number < units->rows.count; number++)
        raise_backing(&units->rows.items[number],
                      (struct unit_peak){search.at_start[number].bytes, selection->from});
    free(search.at_start);
    return found;
}

static bool sum_events(struct units *units, const struct selection *selection,
                       struct error *error) {
    const struct trace *trace = units->trace;
    if (!events_visit(selection, trace_find_kind(trace, KIND_CPU), add_cpu_time, units, error) ||
        !events_visit(selection, trace_find_kind(trace, KIND_REGIONS), add_regions, units, error))
        return false;
    for (size_t number = units->rows.count - 1; number > 0; number--) {
        const struct unit_row *row = &units->rows.items[number];
        struct unit_row *parent = &units->rows.items[row->unit->parent];
        parent->cpu_time = quantity_add(parent->cpu_time, row->cpu_time);
        parent->regions = quantity_add(parent->regions, row->regions);
    }
    return true;
}

static int compare_keys(const struct trace *trace, const struct trace_tag *left,
                        const struct trace_tag *right) {
    if (left->unit != right->unit)
        return ORDER_OF(left->unit, right->unit);
    return strcmp(trace_text(trace, left->key), trace_text(trace, right->key));
}

static int compare_tags(const void *left_tag, const void *right_tag, void *trace) {
    const struct trace_tag *left = *(const struct trace_tag *const *)left_tag;
    const struct trace_tag *right = *(const struct trace_tag *const *)right_tag;
    int order = compare_keys(trace, left, right);
    return order ? order : ORDER_OF(left, right);
}

static void attach_tags(struct units *units) {
    const struct trace *trace = units->trace;
    size_t count = trace->tags.count - 1;
    ARRAY_RESERVE(units->tags, count);
    const struct trace_tag **tags = units->tags.items;
    for (size_t index = 0; index < count; index++)
        tags[index] = &trace->tags.items[index + 1];
    qsort_r(tags, count, sizeof *tags, compare_tags, (void *)trace);
    for (size_t index = 0; index < count; index++) {
        if (index + 1 < count && compare_keys(trace, tags[index], tags[index + 1]) == 0)
            continue;
        struct unit_row *row = &units->rows.items[tags[index]->unit];
        if (!row->tag_count++)
            row->first_tag = (uint32_t)units->tags.count;
        tags[units->tags.count++] = tags[index];
    }
}

bool unit_is_listed(const struct trace *trace, const struct trace_unit *unit,
                    struct unit_listing listing) {
    if (unit->kind == UNIT_PROCESS ? listing.omits_processes : listing.omits_compilations)
        return false;
    return !listing.glob || fnmatch(listing.glob, trace_text(trace, unit->name), 0) == 0;
}

bool unit_is_selected(const struct selection *selection, uint32_t number) {
    const struct trace_unit *unit = &selection->trace->units.items[number];
    return selection->units[number] && unit->start < selection->to && unit->end >= selection->from;
}

static void keep_selected(struct units *units, const struct selection *selection,
                          struct unit_listing listing) {
    size_t kept = 0;
    for (size_t number = 1; number < units->rows.count; number++) {
        const struct trace_unit *unit = units->rows.items[number].unit;
        if (unit_is_selected(selection, unit->id) && unit_is_listed(units->trace, unit, listing)) {
            units->rows.items[kept++] = units->rows.items[number];
            units->compilations += unit->kind != UNIT_PROCESS;
        }
    }
    units->rows.count = kept;
}

static uint64_t ranked_memory(const struct unit_row *row) {
    uint64_t backing = row->peaks[MEASURE_BACKING].bytes;
    return row->unit->kind != UNIT_PROCESS && backing ? backing
                                                      : row->peaks[MEASURE_ALLOCATED].bytes;
}

// What a row is ranked by, larger first. Sorting these rather than the rows stays in the cache.
struct rank {
    bool is_compilation;
    uint64_t memory;
    uint64_t backing; // breaks ties, and so ranks the processes of a recording without the heap
    uint64_t time;
    uint32_t id, row;
};

static int compare_ranks(const void *left_rank, const void *right_rank) {
    const struct rank *left = left_rank, *right = right_rank;
    if (left->is_compilation != right->is_compilation)
        return left->is_compilation ? -1 : 1;
    if (left->memory != right->memory)
        return ORDER_OF(right->memory, left->memory);
    if (left->backing != right->backing)
        return ORDER_OF(right->backing, left->backing);
    if (left->time != right->time)
        return ORDER_OF(right->time, left->time);
    return ORDER_OF(left->id, right->id);
}

// Returns a copy, which the caller frees.
static struct unit_row *sorted_rows(const struct units *units, enum unit_order order) {
    size_t count = units->rows.count;
    struct rank *ranks = allocate_zeroed(count, sizeof *ranks);
    for (uint32_t index = 0; index < count; index++) {
        const struct unit_row *row = &units->rows.items[index];
        ranks[index] = (struct rank){row->unit->kind != UNIT_PROCESS, .time = unit_wall_time(row),
                                     .id = row->unit->id, .row = index};
        if (order == UNITS_BY_MEMORY) {
            ranks[index].memory = ranked_memory(row);
            ranks[index].backing = row->peaks[MEASURE_BACKING].bytes;
        }
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    struct unit_row *rows = allocate_resized(NULL, count, sizeof *rows);
    for (size_t index = 0; index < count; index++)
        rows[index] = units->rows.items[ranks[index].row];
    free(ranks);
    return rows;
}

bool units_make(struct units *units, const struct selection *selection, struct unit_listing listing,
                struct error *error) {
    const struct trace *trace = selection->trace;
    *units = (struct units){.trace = trace};
    ARRAY_EXTEND(units->rows, trace->units.count);
    for (size_t number = 0; number < trace->units.count; number++) {
        const struct trace_unit *unit = &trace->units.items[number];
        units->rows.items[number].unit = unit;
        units->rows.items[number].pid = trace->processes.items[unit->process].pid;
    }
    if (!unit_peaks_find(units->rows.items, selection, error) ||
        !find_resident_peaks(units, selection, error) || !sum_events(units, selection, error) ||
        !find_triggers(units, selection, error))
        return false;
    attach_tags(units);
    keep_selected(units, selection, listing);
    struct unit_row *sorted = sorted_rows(units, listing.order);
    free(units->rows.items);
    units->rows.items = sorted;
    units->rows.capacity = units->rows.count;
    return true;
}

struct units units_reordered(const struct units *units, enum unit_order order) {
    struct units copy = {.trace = units->trace, .compilations = units->compilations};
    copy.rows.items = sorted_rows(units, order);
    copy.rows.count = copy.rows.capacity = units->rows.count;
    ARRAY_EACH (tag, units->tags)
        ARRAY_PUSH(copy.tags, *tag);
    return copy;
}

void units_clear(struct units *units) {
    free(units->rows.items);
    free(units->tags.items);
    *units = (struct units){0};
}
