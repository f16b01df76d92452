// The differential call tree: every stack of either side, matched by name.
//
// `tree` is an ordinary call tree with the current figures, except that it also has the nodes that
// only the base has, whose `total` is zero. Their texts are the base's, so both traces must outlive
// it.
#pragma once

#include "query/comparison/comparison.h"
#include "query/stacks/call_tree.h"

struct node_change {
    uint64_t base_self, base_total; // scaled, if the comparison normalizes
    uint64_t base_count;
    uint32_t base_line; // or 0
    enum verdict of_self, of_total;
};

struct compared_tree {
    struct call_tree tree;
    struct node_change *changes; // by node
};

// Fails only as call_tree_make does. The tree must be cleared either way.
bool compared_tree_make(struct compared_tree *compared, const struct comparison *comparison,
                        const struct tree_shape *shape, struct error *error);

// A zeroed one may be cleared.
void compared_tree_clear(struct compared_tree *compared);
