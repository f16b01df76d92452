// A flame chart: the call tree of a profile's steps, in which only neighbours in time are merged.
// Private to this layer.
#pragma once

#include "query/stacks/draft_tree.h"
#include "query/stacks/profile.h"

// Stands in for draft_tree_finish. `leaves` has the draft's node for each entry of the profile.
// Fails if the chart would be too large.
bool chart_finish(const struct draft_tree *draft, struct interner *names, const uint32_t *leaves,
                  const struct profile *profile, bool reverse, struct call_tree *tree,
                  struct error *error);
