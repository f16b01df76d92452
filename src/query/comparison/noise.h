// Tells a real change from the noise of sampling.
//
// The samples of one figure on the two sides are taken as Poisson counts. If nothing changed, each
// of them is the base's with a probability that follows from what a sample weighs on either side.
// The test of that is the likelihood ratio with a continuity correction, two-sided, at NOISE_LEVEL
// divided by the number of figures that are tested together (Bonferroni). Figures with too few
// samples ever to pass are not among those (Tarone), so the long tail of a profile costs no power.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NOISE_LEVEL 0.01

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

// How one side was sampled.
struct sampling {
    double weight;      // of an average sample; zero if the side is exact
    bool has_counts;    // a figure's count is its number of samples
    bool spares_longer; // events that weigh more than a sample are all seen
};

struct noise {
    struct sampling sides[SIDE_COUNT];
    uint64_t scale_to, scale_from; // the base's values are multiplied by this ratio
};

// One thing on both sides, as recorded.
struct figures {
    uint64_t values[SIDE_COUNT], counts[SIDE_COUNT];
};

void figures_add(struct figures *figures, enum side side, uint64_t value, uint64_t count);

// Rounds down, as difffolded.pl does.
uint64_t noise_scale(const struct noise *noise, uint64_t base_value);

// Whether it has enough samples to count as a test.
bool noise_is_testable(const struct noise *noise, const struct figures *figures);

enum verdict noise_judge(const struct noise *noise, const struct figures *figures, size_t tests);

// The least growth of the base's value that noise_judge would take for real, to within 1%.
uint64_t noise_least_growth(const struct noise *noise, uint64_t base_value, size_t tests);

// "same", "noise", "grew" or "shrank", as JSON spells it.
const char *verdict_name(enum verdict verdict);

static inline bool verdict_is_real(enum verdict verdict) {
    return verdict == VERDICT_GREW || verdict == VERDICT_SHRANK;
}

static inline uint64_t change_size(uint64_t base, uint64_t current) {
    return current > base ? current - base : base - current;
}
