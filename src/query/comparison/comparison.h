// One query asked of two recordings: what the differential tree and the compared sites start from.
#pragma once

#include "query/caveats.h"
#include "query/comparison/noise.h"

// Of an imported file whose names are to be taken as they are, as difffolded.pl takes them.
#define PROPERTY_EXACT_NAMES "exact_names"

// A base as the user gave it, for those that ask many queries of it.
struct comparison_base {
    const struct trace *trace; // or NULL
    bool normalizes;
    struct optional_number sample_weight;
};

struct comparison {
    struct profile profiles[SIDE_COUNT]; // in one unit; the base's values are as recorded
    bool normalizes;                     // views scale the base to the current total
    bool is_sampled[SIDE_COUNT];         // if neither is, no verdict is VERDICT_NOISE
    struct noise noise;
    struct caveats flaws; // why no decision should rest on it: a side is cut off, say
};

// Fails if either side lacks the kind, or if their units differ and `normalizes` is false. Adds to
// `caveats` those of both sides. The comparison must be cleared either way.
bool comparison_make(struct comparison *comparison, const struct selection *base,
                     const struct selection *current, const struct query *query, bool normalizes,
                     struct caveats *caveats, struct error *error);
void comparison_clear(struct comparison *comparison);

// For a file that does not count its samples: what one weighs, or zero if the weights are exact.
void comparison_set_sample_weight(struct comparison *comparison, uint64_t weight);

struct figures comparison_totals(const struct comparison *comparison);

// Folded stacks have no labels, files or lines.
bool comparison_has_folded_side(const struct comparison *comparison);

// The selection in `base` that stands for `filter` in `current`, whose ids of units, processes and
// threads mean nothing in another run. It must be cleared either way.
bool comparison_select_base(struct selection *selection, const struct trace *base,
                            const struct trace *current, const struct filter *filter,
                            struct error *error);

// Whether both sides have PROPERTY_EXACT_NAMES.
bool comparison_has_exact_names(const struct comparison *comparison);
