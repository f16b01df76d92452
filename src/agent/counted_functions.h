// Asks the recorder for the counting copies of a module's functions, and installs them.
#pragma once

#include "agent/function_patches.h"
#include "agent/ring.h"
#include "wire/copies.h"

// One module's. A zeroed one is empty.
struct counted_functions {
    struct function_list answer;
    const struct placed_copies *placed;
};

// For a module none of whose code has run. The caller serialises these calls.
struct counted_functions counted_functions_apply(const struct link_map *module, uint64_t key,
                                                 struct ring *ring);

// Tells the recorder where the copies are, as a forked child must again.
void counted_functions_announce(struct counted_functions functions, uint64_t key,
                                struct ring *ring);

// The module has been unloaded.
void counted_functions_forget(struct counted_functions functions);
