#include "query/comparison/change_outline.h"

struct call_tree change_outline(const struct compared_tree *compared) {
    struct call_tree outline = compared->tree;
    outline.text = (struct arena){0};
    outline.nodes = allocate_zeroed(outline.node_count, sizeof *outline.nodes);
    for (uint32_t number = 0; number < outline.node_count; number++) {
        struct call_node *node = &outline.nodes[number];
        *node = compared->tree.nodes[number];
        node->self = quantity_add(node->self, compared->changes[number].base_self);
        // Scaling the base may have rounded a stack away, and a zoom needs some width.
        if (number && !node->self && node->end == number + 1)
            node->self = 1;
        node->total = node->self;
    }
    for (uint32_t number = outline.node_count - 1; number; number--) {
        struct call_node *parent = &outline.nodes[outline.nodes[number].parent];
        parent->total = quantity_add(parent->total, outline.nodes[number].total);
    }
    return outline;
}

int change_level(const struct compared_tree *compared, uint32_t number) {
    const struct call_node *node = &compared->tree.nodes[number];
    const struct node_change *change = &compared->changes[number];
    bool by_total = verdict_is_real(change->of_total);
    enum verdict verdict = by_total ? change->of_total : change->of_self;
    if (!verdict_is_real(verdict))
        return 0;
    uint64_t size = by_total ? change_size(change->base_total, node->total)
                             : change_size(change->base_self, node->self);
    uint64_t whole = node->total > change->base_total ? node->total : change->base_total;
    // By the square root of the part that changed, since a tenth is already worth seeing.
    int level = 1;
    while (level < CHANGE_LEVELS &&
           (double)whole * level * level < (double)size * CHANGE_LEVELS * CHANGE_LEVELS)
        level++;
    return verdict == VERDICT_GREW ? level : -level;
}
