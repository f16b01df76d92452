// The text on a frame. viewer/flame-svg/label.ts follows the same rules after a zoom.
#pragma once

#include "query/stacks/call_tree.h"

// The first of these that fits in so many columns: the whole name; the short name; that without
// more and more of its outer namespaces and classes; what is left, cut off with an ellipsis.
// Empty if there is no room to say anything. The caller frees it.
char *svg_label(const struct call_node *node, int columns);
