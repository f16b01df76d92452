#include "query/comparison/comparison.h"

#include "base/text.h"
#include "query/comparison/comparison_flaws.h"
#include "query/kinds.h"

enum {
    WAIT_POLL_NANOSECONDS = 10000000, // how often the recorder looks at blocked threads
    // A divisor of so many weights that is so large is a sampling period, and no accident.
    PERIOD_WEIGHTS = 8,
    SHORTEST_PERIOD = 1000,
    LIKE_TOTALS = 100, // bare numbers within this factor of the other total are in its unit
};

static const char *plain_kind(const char *kind) {
    return text_starts_with(kind, KIND_IMPORTED_PREFIX) ? kind + strlen(KIND_IMPORTED_PREFIX)
                                                        : kind;
}

static bool is_imported(const struct profile *profile) {
    return trace_is_imported(profile->trace);
}

// Folded stacks have neither a unit nor a count of samples.
static bool has_bare_numbers(const struct profile *profile) {
    return is_imported(profile) && strcmp(profile->trace->import.format, "folded") == 0;
}

// Tools name their kinds as they like, so a side that lacks the kind gives its default, unless the
// user has chosen one that it could have had.
static const char *kind_for(const struct trace *trace, const struct trace *other,
                            const char *kind) {
    const char *own = kind ? kind_resolve(trace, plain_kind(kind)) : NULL;
    if (own && kind_is_recorded(trace, own))
        return own;
    const char *cpu = kind_resolve(trace, KIND_CPU);
    if ((!kind || strcmp(kind, kind_resolve(other, KIND_CPU)) == 0) && kind_is_recorded(trace, cpu))
        return cpu;
    if (!own)
        return NULL;
    if (!kind_is_recorded(other, kind_resolve(other, plain_kind(kind))))
        return own;
    const char *default_of_other = kind_resolve(other, NULL);
    bool is_default = strcmp(kind, default_of_other ? default_of_other : KIND_CPU) == 0;
    bool has_one_kind = trace_is_imported(trace) && trace->kinds.count == 2;
    bool has_import = trace_is_imported(trace) || trace_is_imported(other);
    return has_one_kind || (has_import && is_default) ? NULL : own;
}

static bool weigh_side(struct profile *profile, const struct selection *selection,
                       const struct selection *other, struct query query, struct error *error) {
    query.kind = kind_for(selection->trace, other->trace, query.kind);
    return profile_make(profile, selection, &query, error) &&
           kind_check_category(profile->kind, selection->category, error);
}

static bool refine_unit(struct profile *profile, enum quantity_unit unit, struct error *error) {
    uint64_t factor = quantity_one(unit) / quantity_one(profile->unit);
    if (__builtin_mul_overflow(profile->total, factor, &profile->total))
        return error_set(error, "the weights of %s are too large to compare with fractions",
                         profile->trace->name);
    ARRAY_EACH (entry, profile->entries)
        entry->value *= factor;
    profile->unit = unit;
    return true;
}

static bool is_in_unit_of(const struct profile *bare, const struct profile *other) {
    return has_bare_numbers(bare) && bare->unit == QUANTITY_COUNT && !is_imported(other) &&
           bare->total / LIKE_TOTALS <= other->total && other->total / LIKE_TOTALS <= bare->total;
}

// Bare numbers beside a recording are most likely what `wick flame` wrote of another one.
static void adopt_unit(struct comparison *comparison, enum side side, struct caveats *caveats) {
    struct profile *bare = &comparison->profiles[side], *other = &comparison->profiles[!side];
    if (bare->unit == other->unit && other->total != other->count)
        return;
    if (bare->unit != other->unit)
        caveats_add(caveats, "%s has no unit, and is taken to be in %s like %s", bare->trace->name,
                    quantity_unit_name(other->unit), other->trace->name);
    bare->unit = other->unit;
    comparison->noise.sides[side] =
        (struct sampling){.weight = comparison->noise.sides[!side].weight};
}

static bool agree_on_unit(struct comparison *comparison, struct caveats *caveats,
                          struct error *error) {
    struct profile *base = &comparison->profiles[SIDE_BASE];
    struct profile *current = &comparison->profiles[SIDE_CURRENT];
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (is_in_unit_of(&comparison->profiles[side], &comparison->profiles[!side]))
            adopt_unit(comparison, side, caveats);
    if (base->unit == current->unit)
        return true;
    if (quantity_is_count(base->unit) && quantity_is_count(current->unit)) {
        enum side coarser = base->unit < current->unit ? SIDE_BASE : SIDE_CURRENT;
        enum quantity_unit finer = comparison->profiles[!coarser].unit;
        comparison->noise.sides[coarser].weight *=
            (double)quantity_one(finer) / (double)quantity_one(comparison->profiles[coarser].unit);
        return refine_unit(&comparison->profiles[coarser], finer, error);
    }
    const char *units[] = {quantity_unit_name(base->unit), quantity_unit_name(current->unit)};
    if (!comparison->normalizes)
        return error_set(error,
                         "the unit of %s is %s, but that of %s is %s; --normalize compares their "
                         "shares, and --weight count their samples",
                         base->trace->name, units[0], current->trace->name, units[1]);
    caveats_add(caveats, "the unit of %s is %s, and its figures are scaled to %s",
                base->trace->name, units[0], units[1]);
    base->unit = current->unit;
    return true;
}

static uint64_t common_period(const struct profile *profile) {
    uint64_t period = 0;
    ARRAY_EACH (entry, profile->entries)
        for (uint64_t rest = entry->value; rest;) {
            uint64_t next = period % rest;
            period = rest;
            rest = next;
        }
    bool is_period = profile->entries.count >= PERIOD_WEIGHTS &&
                     period / quantity_one(profile->unit) >= SHORTEST_PERIOD;
    return is_period ? period : quantity_one(profile->unit);
}

static bool counts_its_samples(const struct profile *profile) {
    return !is_imported(profile) || (profile->count && profile->count != profile->total);
}

static struct sampling sampling_of(const struct profile *profile) {
    const char *kind = profile->kind;
    bool is_sampled = is_imported(profile)
                          ? strcmp(kind, KIND_WALL) != 0 && profile->unit != QUANTITY_BYTES
                          : profile->is_sampled || strcmp(kind_counts(kind), "samples") == 0;
    if (!is_sampled)
        return (struct sampling){0};
    if (!counts_its_samples(profile))
        return (struct sampling){.weight = (double)common_period(profile)};
    if (strcmp(kind, KIND_OFF_CPU) == 0 && !profile->weighs_count)
        return (struct sampling){WAIT_POLL_NANOSECONDS, .spares_longer = true};
    double mean = profile->count ? (double)profile->total / (double)profile->count : 0;
    return (struct sampling){mean, .has_counts = true};
}

static void note_sampled_sides(struct comparison *comparison) {
    for (enum side side = 0; side < SIDE_COUNT; side++)
        comparison->is_sampled[side] = comparison->noise.sides[side].weight > 0;
}

void comparison_set_sample_weight(struct comparison *comparison, uint64_t weight) {
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct profile *profile = &comparison->profiles[side];
        if (!counts_its_samples(profile) || has_bare_numbers(profile))
            comparison->noise.sides[side] =
                (struct sampling){.weight = (double)weight * (double)quantity_one(profile->unit)};
    }
    note_sampled_sides(comparison);
}

static void note_other_kind(const struct profile *base, const struct profile *current,
                            struct caveats *caveats) {
    if (strcmp(plain_kind(base->kind), plain_kind(current->kind)) != 0 && !has_bare_numbers(base) &&
        !has_bare_numbers(current))
        caveats_add(caveats, "this compares %s in %s with %s in %s", base->kind, base->trace->name,
                    current->kind, current->trace->name);
}

bool comparison_make(struct comparison *comparison, const struct selection *base,
                     const struct selection *current, const struct query *query, bool normalizes,
                     struct caveats *caveats, struct error *error) {
    const struct selection *const sides[SIDE_COUNT] = {base, current};
    struct profile *profiles = comparison->profiles;
    *comparison = (struct comparison){.normalizes = normalizes};
    if (query->shape.chart)
        return error_set(error, "a flame chart cannot show a comparison");
    for (enum side side = SIDE_COUNT; side-- > 0;) {
        if (!weigh_side(&profiles[side], sides[side], sides[!side], *query, error))
            return false;
        comparison->noise.sides[side] = sampling_of(&profiles[side]);
    }
    if (profiles[SIDE_BASE].is_memory && profiles[SIDE_CURRENT].is_memory &&
        base->account != current->account)
        return error_set(error, "only %s has memory in regions; --category heap compares the heaps",
                         (base->account == ACCOUNT_REGIONS ? base : current)->trace->name);
    if (!agree_on_unit(comparison, caveats, error))
        return false;
    if (normalizes && profiles[SIDE_CURRENT].total) {
        comparison->noise.scale_to = profiles[SIDE_CURRENT].total;
        comparison->noise.scale_from = profiles[SIDE_BASE].total;
    }
    note_sampled_sides(comparison);
    comparison_find_flaws(&comparison->flaws, sides, profiles[SIDE_CURRENT].source);
    comparison_find_flaws_of_profiles(comparison);
    note_other_kind(&profiles[SIDE_BASE], &profiles[SIDE_CURRENT], caveats);
    struct caveats own[] = {caveats_of_profile(base, &profiles[SIDE_BASE]),
                            caveats_of_profile(current, &profiles[SIDE_CURRENT])};
    comparison_join_caveats(caveats, &comparison->flaws, own);
    return true;
}

void comparison_clear(struct comparison *comparison) {
    for (enum side side = 0; side < SIDE_COUNT; side++)
        profile_clear(&comparison->profiles[side]);
    caveats_clear(&comparison->flaws);
}

struct figures comparison_totals(const struct comparison *comparison) {
    struct figures totals = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++)
        figures_add(&totals, side, comparison->profiles[side].total,
                    comparison->profiles[side].count);
    return totals;
}

bool comparison_has_folded_side(const struct comparison *comparison) {
    return has_bare_numbers(&comparison->profiles[SIDE_BASE]) ||
           has_bare_numbers(&comparison->profiles[SIDE_CURRENT]);
}

bool comparison_has_exact_names(const struct comparison *comparison) {
    return trace_find_property(comparison->profiles[SIDE_BASE].trace, PROPERTY_EXACT_NAMES) &&
           trace_find_property(comparison->profiles[SIDE_CURRENT].trace, PROPERTY_EXACT_NAMES);
}
