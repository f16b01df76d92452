#include "query/comparison/comparison_flaws.h"

#include <inttypes.h>

enum {
    LOST_SAMPLES_PERCENT = 1
};

static uint64_t number_of(const struct trace *trace, const char *property) {
    const struct trace_property *found = trace_find_property(trace, property);
    return found ? found->number : 0;
}

// The kernel drops a few samples whenever the machine is busy, which a limit can absorb.
static bool has_lost_much(const struct selection *selection, const char *source) {
    uint64_t lost = caveats_count(selection, source, GAP_LOST);
    uint64_t samples = caveats_count(selection, KIND_CPU, GAP_LOST);
    if (source && strcmp(source, KIND_CPU) != 0)
        return lost;
    double taken = (double)number_of(selection->trace, PROPERTY_CPU_TIME) / 1e9 *
                   (double)number_of(selection->trace, PROPERTY_FREQUENCY);
    return lost > samples || (double)samples > taken * LOST_SAMPLES_PERCENT / 100;
}

void comparison_find_flaws(struct caveats *flaws, const struct selection *const *sides,
                           const char *source) {
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct trace *trace = sides[side]->trace;
        if (!trace->complete || trace->damage)
            caveats_add(flaws, "%s is cut short", trace->name);
        if (has_lost_much(sides[side], source))
            caveats_add(flaws, "%s lost events", trace->name);
        if (trace->import.unreadable_lines)
            caveats_add(flaws, "%s has lines that cannot be read", trace->name);
    }
    const struct trace *base = sides[SIDE_BASE]->trace, *current = sides[SIDE_CURRENT]->trace;
    const struct trace_property *before = trace_find_property(base, PROPERTY_EXIT_STATUS);
    const struct trace_property *after = trace_find_property(current, PROPERTY_EXIT_STATUS);
    if (before && after && before->number != after->number)
        caveats_add(flaws, "the program ended with status %" PRIu64 " in %s, but %" PRIu64 " in %s",
                    before->number, base->name, after->number, current->name);
}

void comparison_find_flaws_of_profiles(struct comparison *comparison) {
    const struct profile *base = &comparison->profiles[SIDE_BASE];
    const struct profile *current = &comparison->profiles[SIDE_CURRENT];
    if (base->weighs_count && !strcmp(base->kind, KIND_CPU) && !strcmp(current->kind, KIND_CPU) &&
        !comparison->normalizes &&
        number_of(base->trace, PROPERTY_FREQUENCY) != number_of(current->trace, PROPERTY_FREQUENCY))
        caveats_add(&comparison->flaws, "the samples were taken at different frequencies");
    bool needs_both = comparison->normalizes || strcmp(current->counted, "samples") == 0;
    for (enum side side = 0; needs_both && side < SIDE_COUNT; side++)
        if (!comparison->profiles[side].total)
            caveats_add(&comparison->flaws, "%s has nothing to compare",
                        comparison->profiles[side].trace->name);
}

// The flaws come first, since only the first few lines are shown.
void comparison_join_caveats(struct caveats *caveats, const struct caveats *flaws,
                             struct caveats sides[SIDE_COUNT]) {
    ARRAY_EACH (flaw, flaws->lines.texts)
        caveats_add(caveats, "the comparison may mislead: %s", *flaw);
    caveats_add_all(caveats, &sides[SIDE_CURRENT]);
    ARRAY_EACH (line, sides[SIDE_BASE].lines.texts)
        if (!interner_find(&sides[SIDE_CURRENT].lines, *line))
            caveats_add(caveats, "base: %s", *line);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        caveats_clear(&sides[side]);
}
