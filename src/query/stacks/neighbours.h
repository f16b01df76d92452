// The callers and callees of one function. A stack counts once for each, however often it passes.
#pragma once

#include "base/array.h"
#include "query/stacks/call_tree.h"

struct neighbour {
    const struct call_node *node; // the first of its name
    uint64_t value;
    uint32_t counted_until; // the end of the latest subtree in `value`
};

typedef ARRAY(struct neighbour) neighbour_array;

struct neighbours {
    uint64_t value, self;
    neighbour_array callers, callees; // largest first
};

// `function` is the name of a node. The tree is neither reversed nor collapsed, and must outlive
// the result.
struct neighbours neighbours_make(const struct call_tree *tree, const char *function);
void neighbours_clear(struct neighbours *neighbours);
