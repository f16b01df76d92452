#include "relocate/flow.h"

uint32_t flow_find_part(const struct flow *flow, uint64_t address) {
    for (uint32_t index = 0; index < flow->parts.count; index++)
        if (address - flow->parts.items[index].address < flow->parts.items[index].size)
            return index;
    return NO_INDEX;
}

uint32_t flow_find_step(const struct flow *flow, uint64_t address) {
    uint32_t part = flow_find_part(flow, address);
    if (part == NO_INDEX)
        return NO_INDEX;
    uint32_t first = part ? flow->part_ends.items[part - 1] : 0;
    size_t above = array_first_above(flow->steps.items + first, flow->part_ends.items[part] - first,
                                     sizeof(struct step), offsetof(struct step, address), address);
    uint32_t index = first + (uint32_t)above - 1;
    return flow->steps.items[index].address == address ? index : NO_INDEX;
}

static const char *check_target(const struct flow *flow, const struct step *step) {
    if (flow_find_part(flow, step->target) == NO_INDEX)
        return NULL;
    uint32_t target = flow_find_step(flow, step->target);
    if (step_jumps_directly(step))
        return target == NO_INDEX ? "it jumps into the middle of an instruction" : NULL;
    if (step->kind == STEP_CALL)
        return target == 0 ? NULL : "it calls into its own body";
    if (!step->takes_address || target == NO_INDEX)
        return "it reads or writes its own code";
    return NULL;
}

static const char *link_step(struct flow *flow, uint32_t index) {
    struct step *steps = flow->steps.items, *step = &steps[index];
    uint64_t end = step->address + step->size;
    if (step_continues(step))
        step->next = flow_find_step(flow, end);
    // A call that ends a part does not return, whatever part happens to follow.
    if (step_is_call(step) && flow_find_part(flow, end) != flow_find_part(flow, step->address))
        step->next = NO_INDEX;
    if (step_is_call(step) && step->next != NO_INDEX)
        steps[step->next].gate = end;
    if (step_jumps_directly(step))
        step->destination = flow_find_step(flow, step->target);
    if (step->destination != NO_INDEX)
        steps[step->destination].starts_block = true;
    if (step->kind == STEP_INDIRECT_JUMP) {
        step->row = (uint32_t)flow->rows.count;
        ARRAY_PUSH(flow->rows, index);
    }
    return step->target ? check_target(flow, step) : NULL;
}

// Code that nothing else leads to is there for an indirect jump, even if no table was found.
static void list_columns(struct flow *flow) {
    bool is_reached = false;
    for (uint32_t index = 0; index < flow->steps.count; index++) {
        struct step *step = &flow->steps.items[index];
        is_reached |= step->starts_block || step->gate;
        if (!index || step->is_label || (!is_reached && step->kind != STEP_FILLER)) {
            step->column = (uint32_t)flow->columns.count;
            ARRAY_PUSH(flow->columns, index);
            is_reached = true;
        }
        is_reached &= step->next == index + 1;
    }
}

static void divide(struct flow *flow) {
    struct step *steps = flow->steps.items;
    for (uint32_t index = 0; index < flow->steps.count; index++) {
        struct step *step = &steps[index];
        step->starts_block |= step->gate || step->column != NO_INDEX || !index ||
                              !step_is_straight(step - 1) || step[-1].next != index;
    }
}

static uint32_t add_edge(struct flow *flow, uint32_t from, uint32_t to) {
    ARRAY_PUSH(flow->edges, (struct edge){from, to});
    return (uint32_t)flow->edges.count - 1;
}

static void add_edges(struct flow *flow, uint32_t index) {
    struct step *step = &flow->steps.items[index];
    if (step->gate)
        step->gate_edge = add_edge(flow, NO_INDEX, index);
    if (!step_is_straight(step) && step->kind != STEP_INDIRECT_JUMP)
        step->leaving_edge = add_edge(flow, index, step->destination);
    if (step->kind == STEP_TRAP)
        step->next_edge = add_edge(flow, NO_INDEX, step->next);
    else if (step_continues(step) && !step_is_call(step) &&
             (step->next == NO_INDEX || flow->steps.items[step->next].starts_block))
        step->next_edge = add_edge(flow, index, step->next);
}

const char *flow_connect(struct flow *flow) {
    flow->steps.items[0].gate = flow->steps.items[0].address;
    for (uint32_t index = 0; index < flow->steps.count; index++) {
        const char *refusal = link_step(flow, index);
        if (refusal)
            return refusal;
    }
    if (flow->rows.count)
        list_columns(flow);
    divide(flow);
    for (uint32_t index = 0; index < flow->steps.count; index++)
        add_edges(flow, index);
    return NULL;
}

void flow_free(struct flow *flow) {
    if (!flow)
        return;
    free(flow->parts.items);
    free(flow->steps.items);
    free(flow->part_ends.items);
    free(flow->edges.items);
    free(flow->rows.items);
    free(flow->columns.items);
    free(flow);
}
