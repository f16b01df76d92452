#include "query/stacks/neighbours.h"

#include "base/map.h"
#include "base/order.h"
#include "query/stacks/tree_window.h"

// Nodes come in preorder, so one that lies before the end of the last is inside it.
static void count_once(struct neighbour *sum, const struct call_tree *tree, uint32_t number) {
    if (number < sum->counted_until)
        return;
    sum->value = quantity_add(sum->value, tree->nodes[number].total);
    sum->counted_until = tree->nodes[number].end;
}

// Nodes of one name share its text, by which `positions` knows them.
static struct neighbour *neighbour_of(neighbour_array *list, struct map *positions,
                                      const struct call_node *node) {
    if (!map_get(positions, (uintptr_t)node->name)) {
        ARRAY_PUSH(*list, {.node = node});
        map_put(positions, (uintptr_t)node->name, list->count);
    }
    return &list->items[map_get(positions, (uintptr_t)node->name) - 1];
}

static int compare_neighbours(const void *left_neighbour, const void *right_neighbour) {
    const struct neighbour *left = left_neighbour, *right = right_neighbour;
    if (left->value != right->value)
        return ORDER_OF(right->value, left->value);
    return strcmp(left->node->name, right->node->name);
}

struct neighbours neighbours_make(const struct call_tree *tree, const char *function) {
    struct neighbours found = {0};
    struct neighbour own = {0};
    struct map callers = {0}, callees = {0};
    bool *is_function = allocate_zeroed(tree->node_count, sizeof *is_function);
    for (uint32_t number = 1; number < tree->node_count; number++) {
        const struct call_node *node = &tree->nodes[number];
        if (is_function[node->parent])
            count_once(neighbour_of(&found.callees, &callees, node), tree, number);
        size_t length = tree_name_length(node->name, function);
        is_function[number] = length && !function[length];
        if (!is_function[number])
            continue;
        count_once(&own, tree, number);
        found.self = quantity_add(found.self, node->self);
        if (node->parent)
            count_once(neighbour_of(&found.callers, &callers, &tree->nodes[node->parent]), tree,
                       number);
    }
    found.value = own.value;
    ARRAY_SORT(found.callers, compare_neighbours);
    ARRAY_SORT(found.callees, compare_neighbours);
    free(is_function);
    map_clear(&callers);
    map_clear(&callees);
    return found;
}

void neighbours_clear(struct neighbours *neighbours) {
    free(neighbours->callers.items);
    free(neighbours->callees.items);
    *neighbours = (struct neighbours){0};
}
