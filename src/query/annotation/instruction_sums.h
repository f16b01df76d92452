// The rows of the kinds `instructions` and `jumps` in a selection, summed and in order of address,
// so that one reading of them serves any number of functions.
#pragma once

#include "query/selection.h"

enum instruction_sum_type {
    SUM_OF_RUNS,
    SUM_OF_JUMPS,
    SUM_OF_ENTRIES,
};

// Several may have the same location, type and target.
struct instruction_sum {
    uint64_t address; // the location's, in whichever module that is
    uint32_t location;
    enum instruction_sum_type type;
    uint64_t target; // of jumps
    uint64_t count;
};

typedef ARRAY(struct instruction_sum) instruction_sums;

// Fills the empty `sums`, whose items the caller frees whether or not this fails.
bool instruction_sums_read(instruction_sums *sums, const struct selection *selection,
                           struct error *error);

// The index of the first at or after an address, or else the count.
static inline size_t instruction_sums_find(const instruction_sums *sums, uint64_t address) {
    return address ? ARRAY_FIRST_ABOVE(*sums, address, address - 1) : 0;
}
