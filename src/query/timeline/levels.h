// Values that hold until they are next set, such as counters, by column.
#pragma once

#include "query/timeline/columns.h"

struct level_line {
    const char *name;
    uint64_t *low, *high; // by column
    size_t first;         // the first column that has a value
};

struct levels {
    ARRAY(struct level_line) lines; // by name
};

// Each function's levels must be cleared whether or not it fails.

// The counters that the selection sets at any time, so that zooming keeps the same lines.
bool levels_of_counters(struct levels *levels, const struct selection *selection,
                        const struct columns *columns, struct error *error);

// One line for the resident size of the selected processes together, or none if the selection has
// no samples of it.
bool levels_of_resident(struct levels *levels, const struct selection *selection,
                        const struct columns *columns, struct error *error);

void levels_clear(struct levels *levels);
