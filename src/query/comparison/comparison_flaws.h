// Why two runs cannot be held against each other, and how a view says so. Private to this layer.
#pragma once

#include "query/comparison/comparison.h"

// Adds the flaws and what each side has to say, which is then cleared.
void comparison_join_caveats(struct caveats *caveats, const struct caveats *flaws,
                             struct caveats sides[SIDE_COUNT]);

// Adds why the selections' figures from `source`, or from any if that is NULL, are not comparable.
void comparison_find_flaws(struct caveats *flaws, const struct selection *const *sides,
                           const char *source);

// Adds to its flaws those that only the weighed profiles show.
void comparison_find_flaws_of_profiles(struct comparison *comparison);
