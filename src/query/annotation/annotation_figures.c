// What the recording holds for each instruction: counts, or a part of a profile.
#include "base/order.h"
#include "query/annotation/annotation_steps.h"
#include "query/kinds.h"

static uint32_t index_of_location(const struct annotation *annotation, const struct trace *trace,
                                  uint32_t location) {
    return function_code_has_location(&annotation->code, trace, location)
               ? annotation_index(annotation, trace->locations.items[location].address)
               : ANNOTATION_NONE;
}

static void add_sum(struct annotation *annotation, uint32_t index,
                    const struct instruction_sum *sum, indirect_jumps *jumps) {
    struct annotated_instruction *row = &annotation->instructions.items[index];
    if (row->address != sum->address) {
        caveats_add(&annotation->caveats,
                    "%s has counts inside an instruction, which are not shown",
                    annotation->function);
    } else if (sum->type == SUM_OF_RUNS) {
        row->count = quantity_add(row->count, sum->count);
        if (row->flow == FLOW_JUMP)
            row->taken = row->count;
        annotation->executed = quantity_add(annotation->executed, sum->count);
    } else if (sum->type == SUM_OF_ENTRIES) {
        if (index == 0)
            annotation->calls = quantity_add(annotation->calls, sum->count);
    } else if (row->flow == FLOW_BRANCH || row->flow == FLOW_INDIRECT_JUMP) {
        row->taken = quantity_add(row->taken, sum->count);
        if (row->flow == FLOW_INDIRECT_JUMP)
            ARRAY_PUSH(*jumps, {index, sum->target, sum->count});
    }
}

static int compare_jumps(const void *left_jump, const void *right_jump) {
    const struct indirect_jump *left = left_jump, *right = right_jump;
    if (left->instruction != right->instruction)
        return ORDER_OF(left->instruction, right->instruction);
    return ORDER_OF(left->target, right->target);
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

bool annotation_add_counts(struct annotation *annotation, struct annotation_reading *reading,
                           indirect_jumps *jumps, struct error *error) {
    const instruction_sums *sums = &reading->sums;
    annotation->is_counted = true;
    annotation->kind = KIND_INSTRUCTIONS;
    annotation->counted = kind_counts(KIND_INSTRUCTIONS);
    if (!reading->has_sums && !instruction_sums_read(&reading->sums, reading->selection, error))
        return false;
    reading->has_sums = true;
    ARRAY_EACH (range, annotation->code.ranges)
        for (size_t next = instruction_sums_find(sums, range->address);
             next < sums->count && sums->items[next].address - range->address < range->size;
             next++) {
            uint32_t index = index_of_location(annotation, reading->selection->trace,
                                               sums->items[next].location);
            if (index != ANNOTATION_NONE)
                add_sum(annotation, index, &sums->items[next], jumps);
        }
    merge_jumps(jumps);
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

bool annotation_add_profile(struct annotation *annotation, struct annotation_reading *reading,
                            struct error *error) {
    const struct profile *profile = &reading->profile;
    if (!reading->has_profile) {
        struct query of_code = *reading->query;
        of_code.frames = FRAMES_CODE;
        reading->has_profile = true;
        if (!profile_make(&reading->profile, reading->selection, &of_code, error))
            return false;
        reading->profile_caveats = caveats_of_profile(reading->selection, profile);
    }
    annotation->kind = profile->kind;
    annotation->counted = profile->counted;
    annotation->unit = profile->unit;
    annotation->profile_total = profile->total;
    spread(annotation, profile);
    caveats_add_all(&annotation->caveats, &reading->profile_caveats);
    return true;
}
