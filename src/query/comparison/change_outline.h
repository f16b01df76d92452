// How a differential tree is drawn. A frame is as wide as its weights on both sides together, so
// that what vanished keeps its place, and its level says which way it went and how far.
#pragma once

#include "query/comparison/compared_tree.h"

enum {
    CHANGE_LEVELS = 8 // in each direction
};

// A tree with the nodes of `compared`, under the same numbers, that weighs both sides. It borrows
// the texts, and is cleared like any other.
struct call_tree change_outline(const struct compared_tree *compared);

// Above zero if it grew, below if it shrank, and zero for no change or noise. It follows the node's
// total, or its own weight where only that has really changed.
int change_level(const struct compared_tree *compared, uint32_t number);
