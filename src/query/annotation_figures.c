// What the recording holds for each instruction: counts, or a part of a profile.
#include "query/annotation_steps.h"
#include "query/events.h"
#include "query/kinds.h"

struct tally {
    struct annotation *annotation;
    const struct trace *trace;
    indirect_jumps *jumps;
    bool has_strays; // counts that fit no instruction as it is decoded here
};

static uint32_t index_of_location(const struct annotation *annotation, const struct trace *trace,
                                  uint32_t location) {
    return function_code_has_location(&annotation->code, trace, location)
               ? annotation_index(annotation, trace->locations.items[location].address)
               : ANNOTATION_NONE;
}

static struct annotated_instruction *instruction_of(struct tally *tally,
                                                    const struct trace_event *event) {
    uint32_t location = tally->trace->stacks.items[event->stack].location;
    uint32_t index = index_of_location(tally->annotation, tally->trace, location);
    if (index == ANNOTATION_NONE)
        return NULL;
    struct annotated_instruction *row = &tally->annotation->instructions.items[index];
    if (row->address == tally->trace->locations.items[location].address)
        return row;
    tally->has_strays = true;
    return NULL;
}

static void add_executions(const struct trace_event *event, void *state) {
    struct tally *tally = state;
    struct annotated_instruction *row = instruction_of(tally, event);
    if (!row)
        return;
    row->count = quantity_add(row->count, event->count);
    if (row->flow == FLOW_JUMP)
        row->taken = row->count;
    tally->annotation->executed = quantity_add(tally->annotation->executed, event->count);
}

static void add_jumps(const struct trace_event *event, void *state) {
    struct tally *tally = state;
    struct annotation *annotation = tally->annotation;
    struct annotated_instruction *row = instruction_of(tally, event);
    if (!row)
        return;
    if (strcmp(trace_text(tally->trace, event->label), LABEL_ENTRY) == 0) {
        if (row == annotation->instructions.items)
            annotation->calls = quantity_add(annotation->calls, event->count);
        return;
    }
    if (row->flow == FLOW_BRANCH || row->flow == FLOW_INDIRECT_JUMP)
        row->taken = quantity_add(row->taken, event->count);
    if (row->flow == FLOW_INDIRECT_JUMP)
        ARRAY_PUSH(*tally->jumps,
                   {(uint32_t)(row - annotation->instructions.items), event->amount, event->count});
}

static int compare_jumps(const void *left_jump, const void *right_jump) {
    const struct indirect_jump *left = left_jump, *right = right_jump;
    if (left->instruction != right->instruction)
        return left->instruction < right->instruction ? -1 : 1;
    return (left->target > right->target) - (left->target < right->target);
}

static void merge_jumps(indirect_jumps *jumps) {
    if (!jumps->count)
        return;
    qsort(jumps->items, jumps->count, sizeof *jumps->items, compare_jumps);
    struct indirect_jump *last = jumps->items;
    for (size_t index = 1; index < jumps->count; index++) {
        if (compare_jumps(last, &jumps->items[index]) == 0)
            last->count = quantity_add(last->count, jumps->items[index].count);
        else
            *++last = jumps->items[index];
    }
    jumps->count = (size_t)(last + 1 - jumps->items);
}

bool annotation_add_counts(struct annotation *annotation, const struct selection *selection,
                           indirect_jumps *jumps, struct error *error) {
    const struct trace *trace = selection->trace;
    struct tally tally = {annotation, trace, jumps, false};
    annotation->is_counted = true;
    annotation->kind = KIND_INSTRUCTIONS;
    annotation->counted = kind_counts(KIND_INSTRUCTIONS);
    if (!events_visit(selection, trace_find_kind(trace, KIND_INSTRUCTIONS), add_executions, &tally,
                      error) ||
        !events_visit(selection, trace_find_kind(trace, KIND_JUMPS), add_jumps, &tally, error))
        return false;
    merge_jumps(jumps);
    if (tally.has_strays)
        caveats_add(&annotation->caveats,
                    "%s has counts inside an instruction, which are not shown",
                    annotation->function);
    return true;
}

// By stack: the instruction of its innermost frame in the function. So recursion counts once.
static uint32_t *find_innermost(const struct annotation *annotation, const struct trace *trace) {
    uint32_t *innermost = allocate_zeroed(trace->stacks.count, sizeof *innermost);
    innermost[0] = ANNOTATION_NONE;
    for (size_t stack = 1; stack < trace->stacks.count; stack++) {
        const struct trace_stack *node = &trace->stacks.items[stack];
        uint32_t index = index_of_location(annotation, trace, node->location);
        innermost[stack] = index == ANNOTATION_NONE ? innermost[node->parent] : index;
    }
    return innermost;
}

static void spread(struct annotation *annotation, const struct profile *profile) {
    const struct trace *trace = profile->trace;
    uint32_t *innermost = find_innermost(annotation, trace);
    ARRAY_EACH (entry, profile->entries) {
        if (innermost[entry->stack] == ANNOTATION_NONE)
            continue;
        struct annotated_instruction *row =
            &annotation->instructions.items[innermost[entry->stack]];
        uint32_t leaf = trace->stacks.items[entry->stack].location;
        if (function_code_has_location(&annotation->code, trace, leaf)) {
            row->value = quantity_add(row->value, entry->value);
            row->samples = quantity_add(row->samples, entry->count);
            annotation->value = quantity_add(annotation->value, entry->value);
            annotation->samples = quantity_add(annotation->samples, entry->count);
        } else {
            row->callee_value = quantity_add(row->callee_value, entry->value);
            annotation->callee_value = quantity_add(annotation->callee_value, entry->value);
        }
    }
    free(innermost);
}

bool annotation_add_profile(struct annotation *annotation, const struct selection *selection,
                            const struct query *query, struct error *error) {
    struct query of_code = *query;
    of_code.frames = FRAMES_CODE;
    struct profile profile;
    bool is_made = profile_make(&profile, selection, &of_code, error);
    if (is_made) {
        annotation->kind = profile.kind;
        annotation->counted = profile.counted;
        annotation->unit = profile.unit;
        annotation->profile_total = profile.total;
        spread(annotation, &profile);
        struct caveats caveats = caveats_of_profile(selection, &profile);
        caveats_add_all(&annotation->caveats, &caveats);
        caveats_clear(&caveats);
    }
    profile_clear(&profile);
    return is_made;
}
