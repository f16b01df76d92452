// What each process holds in each category, whenever that changes, in one pass over the changes.
#pragma once

#include "query/selection.h"

struct memory_level {
    uint32_t process, category;
    uint64_t time, bytes;
};

typedef void memory_level_visitor(const struct memory_level *level, void *state);

// Covers both accounts. The levels of one process and category come in the order of time. A tick
// gives its highest level, and a moment later its last, so no spike is lost.
bool memory_levels_visit(const struct selection *selection, enum trace_measure measure,
                         memory_level_visitor *visit, void *state, struct error *error);
