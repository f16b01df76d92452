// The tree that renderers draw: one flat array, so that no walk needs recursion.
//
// Nodes are in preorder. Node 0 is the root, called "all", and is there even when the tree is
// empty. A node's descendants are the nodes after it up to its `end`, so its first child, if any,
// is the next node, and each child's `end` is the number of the next child. Frames of one name
// under one parent are one node, and siblings are sorted by name; but not in a chart.
//
// Texts are never NULL. They come from the recording, so they may hold any bytes but NUL.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "base/quantity.h"

struct profile;
struct trace;
struct tree_shape;

enum call_node_type {
    NODE_ROOT,
    NODE_PROCESS, // the program's name; the root's children, unless the tree is reversed
    NODE_NATIVE,
    NODE_INLINED,
    NODE_KERNEL,
    NODE_JIT,
    NODE_SCOPE,
    NODE_MARKER,  // not code: "[truncated]", "[kernel]", "[wick]" and the like
    NODE_UNNAMED, // native code without a symbol
    NODE_LABEL,   // what the event or block was: a type, a wait, a file
    NODE_TYPE_COUNT
};

struct call_node {
    const char *name;   // ready to show; in a tree by lines it ends in " (file.c:12)"
    const char *file;   // the path, or ""
    const char *module; // the path of the executable or library, or ""
    uint32_t line;      // or 0; unless the tree is by lines, the lowest line seen in the function
    enum call_node_type type;
    uint32_t parent, end, depth; // the root has depth 0 and is its own parent
    uint64_t self, total;        // `total` is above zero in all but an empty root
    uint64_t count;              // of samples, events or blocks, descendants included
};

struct call_tree {
    struct call_node *nodes;
    uint32_t node_count;
    uint32_t depth;          // of the deepest node
    enum quantity_unit unit; // of `self` and `total`
    const char *counted;     // what `count` counts: "samples", "blocks" or "events"
    // NULL but in a chart. By node: its parent's own weight since the previous sibling ended.
    uint64_t *leads;
    struct arena text; // holds the names
};

// The profile's trace must outlive the tree. Fails only if a reversed tree or a chart would be too
// large.
bool call_tree_make(struct call_tree *tree, const struct profile *profile,
                    const struct tree_shape *shape, struct error *error);

// Frees the nodes and `text`. A zeroed tree may be cleared.
void call_tree_clear(struct call_tree *tree);

// Names single stacks as a tree of the default shape does.
struct stack_namer *stack_namer_make(const struct trace *trace);
void stack_namer_free(struct stack_namer *namer);

// Innermost first, without a process. The list is valid until the next call.
const text_array *stack_namer_names(struct stack_namer *namer, uint32_t stack);
