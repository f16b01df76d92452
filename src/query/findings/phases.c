#include "query/findings/phases.h"

#include "base/order.h"
#include "query/stacks/profile.h"

typedef ARRAY(uint32_t) node_array;

// A tie goes to the earlier node, so that a parent comes before all that it holds.
static int compare_nodes(const void *left_number, const void *right_number, void *tree_nodes) {
    const struct call_node *nodes = tree_nodes;
    uint32_t left = *(const uint32_t *)left_number, right = *(const uint32_t *)right_number;
    if (nodes[left].total != nodes[right].total)
        return ORDER_OF(nodes[right].total, nodes[left].total);
    return ORDER_OF(left, right);
}

static node_array longest_nodes(const struct call_tree *tree, uint32_t root) {
    node_array order = {0};
    ARRAY_RESERVE(order, tree->node_count);
    for (uint32_t number = root + 1; number < tree->node_count; number++)
        ARRAY_PUSH(order, number);
    qsort_r(order.items, order.count, sizeof *order.items, compare_nodes, tree->nodes);
    return order;
}

static struct phase describe(const struct call_tree *tree, uint32_t number, uint32_t root) {
    const struct call_node *node = &tree->nodes[number];
    uint64_t count = node->count;
    for (uint32_t child = number + 1; child < node->end; child = tree->nodes[child].end)
        count -= tree->nodes[child].count;
    return (struct phase){.name = node->name,
                          .file = node->file,
                          .line = node->line,
                          .depth = node->depth - tree->nodes[root].depth - 1,
                          .total = node->total,
                          .self = node->self,
                          .count = count};
}

// `kept` is longest first, and short. Its children go on the stack in reverse, to come off in
// order.
static void outline(struct phases *phases, const struct call_tree *tree, uint32_t root,
                    const node_array *kept) {
    node_array pending = {0};
    ARRAY_PUSH(pending, root);
    while (pending.count) {
        uint32_t number = pending.items[--pending.count];
        if (number != root)
            ARRAY_PUSH(phases->rows, describe(tree, number, root));
        for (size_t index = kept->count; index-- > 0;)
            if (tree->nodes[kept->items[index]].parent == number)
                ARRAY_PUSH(pending, kept->items[index]);
    }
    free(pending.items);
}

static void take_longest(struct phases *phases, struct call_tree *tree, size_t limit) {
    // The only program needs no row, which would just indent all the others.
    uint32_t root = tree->node_count > 1 && tree->nodes[1].end == tree->node_count;
    node_array kept = longest_nodes(tree, root);
    phases->omitted = kept.count > limit ? kept.count - limit : 0;
    kept.count -= phases->omitted;
    outline(phases, tree, root, &kept);
    free(kept.items);
    phases->total = tree->nodes[0].total;
    phases->text = tree->text;
    tree->text = (struct arena){0};
}

bool phases_make(struct phases *phases, const struct selection *selection, size_t limit,
                 struct error *error) {
    const struct query query = {.kind = KIND_WALL, .shape.collapse_recursion = true};
    *phases = (struct phases){0};
    struct profile profile;
    struct call_tree tree = {0};
    bool made = profile_make(&profile, selection, &query, error) &&
                call_tree_make(&tree, &profile, &query.shape, error);
    if (made && tree.depth > 1)
        take_longest(phases, &tree, limit);
    call_tree_clear(&tree);
    profile_clear(&profile);
    return made;
}

void phases_clear(struct phases *phases) {
    free(phases->rows.items);
    arena_clear(&phases->text);
    *phases = (struct phases){0};
}
