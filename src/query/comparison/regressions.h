// What --fail-above fails on: real growth by more than a share of the base's total.
#pragma once

#include "query/comparison/compared_sites.h"
#include "query/comparison/compared_units.h"

// `parts` in `whole`, so that 5% is exactly that. There is no limit if `whole` is zero.
struct growth_limit {
    uint64_t parts, whole;
};

struct regression {
    const char *name; // of a function or a unit; NULL for the total
    const char *file; // with `line`, the site that grew most; or ""
    uint32_t line;
    uint64_t base, current;
    uint64_t whole; // what the limit is a share of
};

typedef ARRAY(struct regression) regression_list;

bool growth_exceeds(struct growth_limit limit, uint64_t base, uint64_t current, uint64_t whole);

// Sites count by function, because a compiler moves costs between the lines of one at will. The
// agent's own time is no function of the program.
bool function_regressed(const struct compared_sites *compared, uint32_t function,
                        struct growth_limit limit);

// The total and then the functions, by their growth. The caller frees `items`.
regression_list regressions_of_sites(const struct compared_sites *compared,
                                     struct growth_limit limit);

// Units nest, so they have no total: the limit is a share of the base's largest unit of the same
// kind. A new unit has grown by what it has more than that one.
regression_list regressions_of_units(const struct compared_units *compared,
                                     struct growth_limit limit);
