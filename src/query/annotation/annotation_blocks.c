// The control-flow graph of an annotation.
#include "query/annotation/annotation_steps.h"

// ANNOTATION_NONE unless an instruction starts at the address.
static uint32_t index_at(const struct annotation *annotation, uint64_t address) {
    return (uint32_t)map_get(&annotation->by_address, address) - 1;
}

static bool goes_on(const struct annotated_instruction *row) {
    return row->flow == FLOW_NEXT || row->flow == FLOW_BRANCH ||
           (row->flow == FLOW_CALL && !row->never_returns);
}

static bool jumps_directly(const struct annotated_instruction *row) {
    return row->flow == FLOW_BRANCH || row->flow == FLOW_JUMP;
}

static bool adjoins(const struct annotated_instruction *row) {
    return row[-1].address + row[-1].length == row->address;
}

// By instruction: whether it is the entry, or a jump leads to it.
static bool *find_targets(const struct annotation *annotation, const indirect_jumps *jumps) {
    bool *is_target = allocate_zeroed(annotation->instructions.count, sizeof *is_target);
    is_target[0] = true;
    ARRAY_EACH (row, annotation->instructions)
        if (jumps_directly(row) && index_at(annotation, row->target) != ANNOTATION_NONE)
            is_target[index_at(annotation, row->target)] = true;
    ARRAY_EACH (jump, *jumps)
        if (jump->target && index_at(annotation, jump->target) != ANNOTATION_NONE)
            is_target[index_at(annotation, jump->target)] = true;
    return is_target;
}

// For an instruction that is not the first, and that no jump is known to lead to.
static bool starts_block(const struct annotated_instruction *row) {
    const struct annotated_instruction *previous = row - 1;
    // A count that rises shows a way in that the code does not: a landing pad, or a longjmp.
    return !adjoins(row) || !goes_on(previous) || previous->flow == FLOW_BRANCH ||
           previous->is_padding != row->is_padding || row->count > previous->count;
}

static void make_blocks(struct annotation *annotation, const bool *is_target) {
    for (uint32_t index = 0; index < annotation->instructions.count; index++) {
        struct annotated_instruction *row = &annotation->instructions.items[index];
        if (is_target[index] || row->count || row->value ||
            (adjoins(row) && goes_on(row - 1) && !row[-1].is_padding))
            row->is_padding = false;
        if (is_target[index] || starts_block(row))
            ARRAY_PUSH(annotation->blocks, {.first = index, .count = row->count});
        row->block = (uint32_t)annotation->blocks.count - 1;
        struct annotated_block *block = &annotation->blocks.items[row->block];
        block->length++;
        block->value = quantity_add(block->value, row->value);
        block->callee_value = quantity_add(block->callee_value, row->callee_value);
    }
}

static void add_edge(struct annotation *annotation, const struct annotated_instruction *from,
                     enum edge_type type, uint64_t address, uint64_t count) {
    uint32_t index = address ? index_at(annotation, address) : ANNOTATION_NONE;
    uint32_t to = index == ANNOTATION_NONE ? index : annotation->instructions.items[index].block;
    ARRAY_PUSH(annotation->edges, {from->block, to, type, address, count});
}

static uint64_t less(uint64_t whole, uint64_t part) {
    return whole > part ? whole - part : 0;
}

static void make_edges(struct annotation *annotation, const indirect_jumps *jumps) {
    size_t next = 0;
    ARRAY_EACH (block, annotation->blocks) {
        const struct annotated_instruction *last = annotation_last_of(annotation, block);
        block->first_edge = (uint32_t)annotation->edges.count;
        if (jumps_directly(last))
            add_edge(annotation, last, EDGE_TAKEN, last->target, last->taken);
        for (; next < jumps->count && jumps->items[next].instruction < block->first + block->length;
             next++)
            add_edge(annotation, last, EDGE_INDIRECT, jumps->items[next].target,
                     jumps->items[next].count);
        if (last->flow == FLOW_RETURN)
            add_edge(annotation, last, EDGE_RETURN, 0, last->count);
        uint64_t after = last->address + last->length;
        // A call that ends the code is one that the compiler knew not to return.
        bool is_at_end = last->flow == FLOW_CALL && index_at(annotation, after) == ANNOTATION_NONE;
        if (goes_on(last) && !last->is_padding && !is_at_end)
            add_edge(annotation, last, EDGE_FALL, after, less(last->count, last->taken));
        block->edge_count = (uint32_t)annotation->edges.count - block->first_edge;
    }
}

// A call may not come back, so what falls from it is what no jump accounts for in the next block.
static void limit_falls(struct annotation *annotation) {
    uint64_t *jumped_in = allocate_zeroed(annotation->blocks.count, sizeof *jumped_in);
    jumped_in[0] = annotation->calls;
    ARRAY_EACH (edge, annotation->edges)
        if (edge->type != EDGE_FALL && edge->to != ANNOTATION_NONE)
            jumped_in[edge->to] = quantity_add(jumped_in[edge->to], edge->count);
    ARRAY_EACH (edge, annotation->edges) {
        if (edge->type != EDGE_FALL || edge->to == ANNOTATION_NONE)
            continue;
        uint64_t rest = less(annotation->blocks.items[edge->to].count, jumped_in[edge->to]);
        if (rest < edge->count)
            edge->count = rest;
    }
    free(jumped_in);
}

void annotation_connect(struct annotation *annotation, const indirect_jumps *jumps) {
    bool *is_target = find_targets(annotation, jumps);
    make_blocks(annotation, is_target);
    make_edges(annotation, jumps);
    limit_falls(annotation);
    free(is_target);
}
