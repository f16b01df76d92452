#include "render/folded_order.h"

#include "base/array.h"

typedef ARRAY(struct folded_step) step_array;

static int written_byte(const char *name, bool is_line) {
    if (!*name)
        return is_line ? 0 : ';';
    return *name == ';' ? ':' : (unsigned char)*name;
}

static int compare_descending(const void *left_step, const void *right_step, void *nodes) {
    const struct folded_step *left = left_step, *right = right_step;
    const char *left_name = ((const struct call_node *)nodes)[left->node].name;
    const char *right_name = ((const struct call_node *)nodes)[right->node].name;
    for (;; left_name++, right_name++) {
        int order =
            written_byte(right_name, right->is_line) - written_byte(left_name, left->is_line);
        if (order || !*left_name)
            return order;
    }
}

static void push_children(step_array *pending, const struct call_tree *tree, uint32_t parent) {
    size_t first = pending->count;
    for (uint32_t child = parent + 1; child < tree->nodes[parent].end;
         child = tree->nodes[child].end) {
        ARRAY_PUSH(*pending, {child, true});
        if (tree->nodes[child].end > child + 1)
            ARRAY_PUSH(*pending, {child, false});
    }
    if (pending->count > first)
        qsort_r(pending->items + first, pending->count - first, sizeof *pending->items,
                compare_descending, tree->nodes);
}

struct folded_step *folded_order(const struct call_tree *tree) {
    step_array steps = {0}, pending = {0};
    push_children(&pending, tree, 0);
    while (pending.count) {
        struct folded_step step = pending.items[--pending.count];
        ARRAY_PUSH(steps, step);
        if (!step.is_line)
            push_children(&pending, tree, step.node);
    }
    ARRAY_PUSH(steps, {0});
    free(pending.items);
    return steps.items;
}
