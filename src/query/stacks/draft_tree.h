// A call tree while it grows: nodes in the order of their creation, found by parent and name.
// Private to this layer.
#pragma once

#include "base/interner.h"
#include "query/stacks/call_tree.h"
#include "trace/reader.h"

struct draft_node {
    uint32_t parent; // a smaller number
    uint32_t name;   // in the tree's interner
    uint32_t frame;  // the row of the trace that gives its file, line and module, or zero
    enum call_node_type type;
    uint64_t self, count;
};

struct draft_tree {
    const struct trace *trace;
    bool collapses_recursion;
    ARRAY(struct draft_node) nodes;
    struct map children;
    ARRAY(bool) was_seen; // by identity, while recursion is collapsed
};

struct draft_tree draft_tree_make(const struct trace *trace, bool collapses_recursion);
void draft_tree_clear(struct draft_tree *draft);

// Returns the child of `like.parent` with the name of `like`, which is made if it is new.
uint32_t draft_tree_child(struct draft_tree *draft, struct draft_node like);

// For a child that is known to be new, and will not be asked for again.
uint32_t draft_tree_new_child(struct draft_tree *draft, struct draft_node like);

void draft_tree_weigh(struct draft_tree *draft, uint32_t node, uint64_t value, uint64_t count);

// The node as a finished tree has it, but for its place and its weights.
struct call_node draft_tree_describe(const struct draft_tree *draft, const struct draft_node *node,
                                     const char *name);

// Sorts and sums the nodes into `tree`, which takes them over, and the texts of `names`.
void draft_tree_finish(struct draft_tree *draft, struct interner *names, struct call_tree *tree);
