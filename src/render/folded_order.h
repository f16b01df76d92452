// The order in which a tree's stacks are sorted bytewise as folded text. It is not the tree's own:
// "f.cold" stands after "f", but before "f;g".
#pragma once

#include "query/stacks/call_tree.h"

struct folded_step {
    uint32_t node;
    bool is_line; // of the node's own weight; otherwise its descendants follow
};

// Returns the steps, which end in one for node 0. The caller frees them.
struct folded_step *folded_order(const struct call_tree *tree);
