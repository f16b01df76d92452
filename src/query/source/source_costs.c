#include "query/source/source_costs.h"

#include "base/order.h"
#include "query/kinds.h"
#include "query/source/source_text.h"
#include "query/stacks/frame_roles.h"
#include "query/stacks/sites.h"

// The tree of stacks, reduced to the first visit that each stack pays to each line of the file.
// It is made once, and each kind's weights are then summed over its few nodes.
struct visit {
    uint32_t parent, line;
};

struct costing {
    struct source_costs *costs;
    const struct trace *trace;
    bool *is_in_file;         // by frame
    uint32_t *visit_of_stack; // the innermost; visit 0 is none
    ARRAY(struct visit) visits;
    struct map rows; // by line and kind, from 1
};

static bool *find_frames(const struct trace *trace, trace_string file) {
    trace_string full_path = source_full_path(trace, file);
    struct map verdicts = {0};
    bool *is_in_file = allocate_zeroed(trace->frames.count, sizeof *is_in_file);
    for (size_t row = 1; row < trace->frames.count; row++) {
        const struct trace_frame *frame = &trace->frames.items[row];
        if (!map_get(&verdicts, frame->file))
            map_put(&verdicts, frame->file,
                    1 + (source_full_path(trace, frame->file) == full_path));
        is_in_file[row] = frame->line && map_get(&verdicts, frame->file) > 1;
    }
    map_clear(&verdicts);
    return is_in_file;
}

static uint32_t add_visit(struct costing *costing, uint32_t parent, uint32_t line) {
    for (uint32_t outer = parent; outer; outer = costing->visits.items[outer].parent)
        if (costing->visits.items[outer].line == line)
            return parent;
    ARRAY_PUSH(costing->visits, {parent, line});
    return (uint32_t)costing->visits.count - 1;
}

static void find_visits(struct costing *costing) {
    const struct trace *trace = costing->trace;
    ARRAY_EXTEND(costing->visits, 1);
    costing->visit_of_stack = allocate_zeroed(trace->stacks.count, sizeof(uint32_t));
    for (uint32_t stack = 1; stack < trace->stacks.count; stack++) {
        uint32_t visit = costing->visit_of_stack[trace->stacks.items[stack].parent];
        struct trace_frame_range range = trace->frames_of[trace->stacks.items[stack].location];
        for (uint32_t row = range.first; row < range.first + range.count; row++)
            if (costing->is_in_file[row] &&
                !(row == range.first && julia_stack_has_stray_line(trace, stack)))
                visit = add_visit(costing, visit, trace->frames.items[row].line);
        costing->visit_of_stack[stack] = visit;
    }
}

static struct line_cost *row_of(struct costing *costing, uint32_t line, uint32_t kind) {
    struct source_costs *costs = costing->costs;
    if (!map_get(&costing->rows, map_pair(line, kind))) {
        ARRAY_PUSH(costs->rows, {.line = line, .kind = kind});
        map_put(&costing->rows, map_pair(line, kind), costs->rows.count);
    }
    return &costs->rows.items[map_get(&costing->rows, map_pair(line, kind)) - 1];
}

static void add_totals(struct costing *costing, const struct profile *profile, uint32_t kind) {
    uint64_t *weights = allocate_zeroed(costing->visits.count, sizeof *weights);
    ARRAY_EACH (entry, profile->entries) {
        uint64_t *weight = &weights[costing->visit_of_stack[entry->stack]];
        *weight = quantity_add(*weight, entry->value);
    }
    for (size_t number = costing->visits.count - 1; number; number--) {
        if (!weights[number])
            continue;
        struct visit visit = costing->visits.items[number];
        struct line_cost *row = row_of(costing, visit.line, kind);
        row->total = quantity_add(row->total, weights[number]);
        weights[visit.parent] = quantity_add(weights[visit.parent], weights[number]);
    }
    free(weights);
}

static void add_sites(struct costing *costing, const struct profile *profile, uint32_t kind) {
    struct sites sites = sites_make(profile);
    bool has_targets = strcmp(profile->kind, KIND_DISPATCH) == 0;
    ARRAY_EACH (site, sites.rows) {
        if (!costing->is_in_file[site->frame] || !site->value)
            continue;
        struct line_cost *row = row_of(costing, site->line, kind);
        row->own = quantity_add(row->own, site->value);
        // A stray line is in no visit, and is still the site where its stack has no other.
        row->total = row->own > row->total ? row->own : row->total;
        if (*site->label)
            ARRAY_PUSH(row->labels,
                       {site->label, has_targets ? site->detail : NULL, site->value, site->count});
    }
    sites_clear(&sites);
}

static int compare_label_texts(const void *left_label, const void *right_label) {
    const struct line_label *left = left_label, *right = right_label;
    int order = strcmp(left->label, right->label);
    return order || !left->target ? order : strcmp(left->target, right->target);
}

static int compare_label_values(const void *left_label, const void *right_label) {
    const struct line_label *left = left_label, *right = right_label;
    if (left->value != right->value)
        return ORDER_OF(right->value, left->value);
    return compare_label_texts(left, right);
}

// A line has a site for each function that it was compiled into.
static void merge_labels(struct line_cost *row) {
    struct line_label *labels = row->labels.items;
    if (!row->labels.count)
        return;
    qsort(labels, row->labels.count, sizeof *labels, compare_label_texts);
    struct line_label *kept = labels;
    for (const struct line_label *next = labels + 1; next < labels + row->labels.count; next++) {
        if (compare_label_texts(kept, next) == 0) {
            kept->value = quantity_add(kept->value, next->value);
            kept->count = quantity_add(kept->count, next->count);
        } else {
            *++kept = *next;
        }
    }
    row->labels.count = (size_t)(kept - labels) + 1;
    qsort(labels, row->labels.count, sizeof *labels, compare_label_values);
}

static int compare_rows(const void *left_row, const void *right_row) {
    const struct line_cost *left = left_row, *right = right_row;
    uint64_t first = map_pair(left->line, left->kind), second = map_pair(right->line, right->kind);
    return ORDER_OF(first, second);
}

static void list_kind(const char *kind, void *state) {
    struct source_costs *costs = state;
    ARRAY_PUSH(costs->kinds, {.name = kind});
}

static bool add_kind(struct costing *costing, const struct selection *selection,
                     enum trace_measure measure, uint32_t number, struct error *error) {
    struct kind_total *kind = &costing->costs->kinds.items[number];
    struct query query = {.kind = kind->name, .measure = measure_with_stacks(selection, measure)};
    struct profile profile;
    bool made = profile_make(&profile, selection, &query, error);
    if (made) {
        kind->unit = profile.unit;
        kind->total = profile.total;
        add_totals(costing, &profile, number);
        add_sites(costing, &profile, number);
    }
    profile_clear(&profile);
    return made;
}

bool source_costs_make(struct source_costs *costs, const struct selection *selection,
                       enum trace_measure measure, trace_string file, struct error *error) {
    const struct trace *trace = selection->trace;
    *costs = (struct source_costs){0};
    struct costing costing = {
        .costs = costs, .trace = trace, .is_in_file = find_frames(trace, file)};
    find_visits(&costing);
    kinds_visit(trace, list_kind, costs);
    bool made = true;
    for (uint32_t kind = 0; made && kind < costs->kinds.count; kind++)
        made = add_kind(&costing, selection, measure, kind, error);
    ARRAY_EACH (row, costs->rows)
        merge_labels(row);
    ARRAY_SORT(costs->rows, compare_rows);
    free(costing.is_in_file);
    free(costing.visit_of_stack);
    free(costing.visits.items);
    map_clear(&costing.rows);
    return made;
}

void source_costs_clear(struct source_costs *costs) {
    ARRAY_EACH (row, costs->rows)
        free(row->labels.items);
    free(costs->rows.items);
    free(costs->kinds.items);
    *costs = (struct source_costs){0};
}
