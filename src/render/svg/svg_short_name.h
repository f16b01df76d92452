// The part of a C++ or Rust name that tells a reader which function it is.
#pragma once

#include "query/stacks/call_tree.h"

// The node's name without a mark of folded stacks such as "_[k]", which its colour tells. The
// result is printable, and the caller frees it.
char *svg_whole_name(const struct call_node *node);

// The same without return type, template arguments, parameters and qualifiers, such as
// "std::vector::push_back". A name that is not code, or not understood, stays whole. The result is
// printable, and the caller frees it.
char *svg_short_name(const struct call_node *node);
