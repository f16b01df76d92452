#include "query/comparison/noise.h"

#include "base/quantity.h"

#include <math.h>

enum {
    FEWEST_SAMPLES = 8, // seven that all fall on one side are still likelier than NOISE_LEVEL
    // Beyond this many average samples, a "sample" is a sum, such as that under [not sampled].
    HEAVIEST_SAMPLE = 16,
};

// The samples of a figure on one side. A weight of zero means that it is exact.
struct samples {
    double count, weight;
};

void figures_add(struct figures *figures, enum side side, uint64_t value, uint64_t count) {
    figures->values[side] = quantity_add(figures->values[side], value);
    figures->counts[side] = quantity_add(figures->counts[side], count);
}

uint64_t noise_scale(const struct noise *noise, uint64_t base_value) {
    if (!noise->scale_from)
        return base_value;
    __uint128_t scaled = (__uint128_t)base_value * noise->scale_to / noise->scale_from;
    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

static struct samples samples_of(const struct noise *noise, const struct figures *figures,
                                 enum side side) {
    const struct sampling *sampling = &noise->sides[side];
    double value = (double)figures->values[side], weight = sampling->weight;
    double mean = figures->counts[side] ? value / (double)figures->counts[side] : 0;
    if (sampling->has_counts && mean > 0)
        weight = fmin(mean, weight * HEAVIEST_SAMPLE);
    if (weight <= 0 || (sampling->spares_longer && mean >= weight))
        return (struct samples){0};
    bool is_scaled = side == SIDE_BASE && noise->scale_from;
    double scale = is_scaled ? (double)noise->scale_to / (double)noise->scale_from : 1;
    return (struct samples){value / weight, weight * scale};
}

// An exact side is one with very many, very light samples. Fails if there is nothing to test.
static bool take_samples(const struct noise *noise, const struct figures *figures,
                         struct samples samples[SIDE_COUNT]) {
    static const double LIGHT = 1e-6;
    double values[SIDE_COUNT] = {(double)noise_scale(noise, figures->values[SIDE_BASE]),
                                 (double)figures->values[SIDE_CURRENT]};
    for (enum side side = 0; side < SIDE_COUNT; side++)
        samples[side] = samples_of(noise, figures, side);
    double heavier = fmax(samples[SIDE_BASE].weight, samples[SIDE_CURRENT].weight);
    for (enum side side = 0; heavier > 0 && side < SIDE_COUNT; side++)
        if (samples[side].weight <= 0)
            samples[side] = (struct samples){values[side] / (heavier * LIGHT), heavier * LIGHT};
    return heavier > 0;
}

static bool are_enough(const struct samples samples[SIDE_COUNT]) {
    return samples[SIDE_BASE].count + samples[SIDE_CURRENT].count >= FEWEST_SAMPLES;
}

bool noise_is_testable(const struct noise *noise, const struct figures *figures) {
    struct samples samples[SIDE_COUNT];
    return take_samples(noise, figures, samples) && are_enough(samples);
}

// Of `expected + excess` samples, by way of log1p so that huge counts do not cancel.
static double deviance(double expected, double excess) {
    return excess > -expected ? 2 * (expected + excess) * log1p(excess / expected) : 0;
}

static double p_value(const struct samples samples[SIDE_COUNT]) {
    const struct samples *base = &samples[SIDE_BASE], *current = &samples[SIDE_CURRENT];
    double each = (base->count + current->count) / (base->weight + current->weight);
    double in_base = each * current->weight, in_current = each * base->weight;
    double excess = current->count - in_current;
    excess = copysign(fmax(fabs(excess) - 0.5, 0), excess);
    double statistic = deviance(in_current, excess) + deviance(in_base, -excess);
    return erfc(sqrt(fmax(statistic, 0) / 2));
}

enum verdict noise_judge(const struct noise *noise, const struct figures *figures, size_t tests) {
    uint64_t base = noise_scale(noise, figures->values[SIDE_BASE]);
    uint64_t current = figures->values[SIDE_CURRENT];
    if (base == current)
        return VERDICT_SAME;
    struct samples samples[SIDE_COUNT];
    if (take_samples(noise, figures, samples) &&
        (!are_enough(samples) || p_value(samples) * (double)(tests ? tests : 1) >= NOISE_LEVEL))
        return VERDICT_NOISE;
    return current > base ? VERDICT_GREW : VERDICT_SHRANK;
}

uint64_t noise_least_growth(const struct noise *noise, uint64_t base_value, size_t tests) {
    uint64_t scaled = noise_scale(noise, base_value), growth = 1;
    for (; growth < UINT64_MAX; growth = quantity_add(growth, growth / 100 + 1)) {
        struct figures figures = {.values = {base_value, quantity_add(scaled, growth)}};
        if (noise_judge(noise, &figures, tests) == VERDICT_GREW)
            break;
    }
    return growth;
}

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"same", "noise", "grew", "shrank"};
    return names[verdict];
}
