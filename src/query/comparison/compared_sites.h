// The sites of two profiles, paired. A site whose line only moved is one row.
#pragma once

#include "query/comparison/comparison.h"
#include "query/stacks/sites.h"

struct site_change {
    const struct site *base; // the largest that went into the row, or NULL for a new site
    uint64_t base_value;     // scaled, if the comparison normalizes
    uint64_t base_count;
    enum verdict verdict;
    bool is_gone;      // only the base has it
    uint32_t function; // an index in `functions`
};

// The sum of a function's sites, over its lines and labels.
struct function_change {
    uint64_t base_value, value;
    enum verdict verdict;
    size_t row; // the site that grew most
};

struct compared_sites {
    // Real changes first, and then by the size of the change. A site that only the base has is a
    // row with the base's texts, no figures and no frame.
    struct sites sites;
    struct site_change *changes; // by row
    ARRAY(struct function_change) functions;
    uint64_t base_total;  // scaled likewise
    enum verdict verdict; // of the total
    // Only one side has source files, so on both a site is the innermost function.
    bool is_by_function;
    struct sites base;
    struct interner names; // of rows that stand for several
};

struct compared_sites compared_sites_make(const struct comparison *comparison);
void compared_sites_clear(struct compared_sites *compared);
