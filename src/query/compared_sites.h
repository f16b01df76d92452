// The sites of two profiles, paired. A site whose line only moved is one row.
#pragma once

#include "query/comparison.h"
#include "query/sites.h"

struct site_change {
    const struct site *base; // or NULL for a new site
    uint64_t base_value;     // scaled, if the comparison normalizes
    enum verdict verdict;
};

struct compared_sites {
    // Real changes first, and then by the size of the change. A site that only the base has is a
    // row with the base's texts, no figures and no frame.
    struct sites sites;
    struct site_change *changes; // by row
    uint64_t base_total;         // scaled likewise
    enum verdict verdict;        // of the total
    struct sites base;
};

struct compared_sites compared_sites_make(const struct comparison *comparison);
void compared_sites_clear(struct compared_sites *compared);
