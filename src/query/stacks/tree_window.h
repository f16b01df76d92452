// The part of a call tree that a screen can show: the path to one frame, and those of the frames
// under it that are wide enough to see.
#pragma once

#include "base/array.h"
#include "query/stacks/call_tree.h"

struct window_node {
    const struct call_node *node;
    uint64_t start;   // the weight to the left of it in the whole tree
    uint64_t matched; // the part of its total whose stacks have a match at it or below
};

struct tree_window {
    ARRAY(struct window_node) nodes; // in preorder, from the root; the caller frees the items
    size_t zoom;                     // the position in `nodes` of the frame that fills the width
};

// `zoom` has the names from below the root, one to a line, and is followed as far as the tree goes.
// A name matches if it contains `search`, in either case. Both may be NULL.
struct tree_window tree_window_make(const struct call_tree *tree, uint64_t columns,
                                    const char *zoom, const char *search);

// What a window's root has as `matched`.
uint64_t tree_matched_weight(const struct call_tree *tree, const char *search);

// The length of the start of `text` that is this name as a page has it, in valid UTF-8, and is
// followed by the end of a line or of the text. Zero if there is none.
size_t tree_name_length(const char *name, const char *text);
