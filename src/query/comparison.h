// One query asked of two recordings: what the differential tree and the compared sites start from.
#pragma once

#include "query/caveats.h"

enum side {
    SIDE_BASE,
    SIDE_CURRENT,
    SIDE_COUNT
};

// What became of one figure.
enum verdict {
    VERDICT_SAME,
    VERDICT_NOISE, // it differs, by no more than sampling explains
    VERDICT_GREW,
    VERDICT_SHRANK,
};

struct comparison {
    struct profile profiles[SIDE_COUNT]; // in one unit; the base's values are as recorded
    bool normalizes;                     // views scale the base to the current total
    bool is_sampled[SIDE_COUNT];         // if neither is, no verdict is VERDICT_NOISE
    struct caveats flaws;                // why a side is not whole: cut off, or with lost events
};

// Fails if either side lacks the kind, or if their units differ and `normalizes` is false. Adds to
// `caveats` those of both sides. The comparison must be cleared either way.
bool comparison_make(struct comparison *comparison, const struct selection *base,
                     const struct selection *current, const struct query *query, bool normalizes,
                     struct caveats *caveats, struct error *error);
void comparison_clear(struct comparison *comparison);

// "same", "noise", "grew" or "shrank", as JSON spells it.
const char *verdict_name(enum verdict verdict);

static inline bool verdict_is_real(enum verdict verdict) {
    return verdict == VERDICT_GREW || verdict == VERDICT_SHRANK;
}
