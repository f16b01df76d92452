#include "query/comparison/regressions.h"

bool growth_exceeds(struct growth_limit limit, uint64_t base, uint64_t current, uint64_t whole) {
    return limit.whole && current > base &&
           (__uint128_t)(current - base) * limit.whole > (__uint128_t)whole * limit.parts;
}

bool function_regressed(const struct compared_sites *compared, uint32_t function,
                        struct growth_limit limit) {
    const struct function_change *change = &compared->functions.items[function];
    return change->verdict == VERDICT_GREW &&
           strcmp(compared->sites.rows.items[change->row].function, MARKER_WICK) != 0 &&
           growth_exceeds(limit, change->base_value, change->value, compared->base_total);
}

regression_list regressions_of_sites(const struct compared_sites *compared,
                                     struct growth_limit limit) {
    regression_list found = {0};
    uint64_t whole = compared->base_total;
    if (compared->verdict == VERDICT_GREW &&
        growth_exceeds(limit, whole, compared->sites.total, whole))
        ARRAY_PUSH(found, {NULL, "", 0, whole, compared->sites.total, whole});
    for (size_t row = 0; row < compared->sites.rows.count; row++) {
        const struct site *site = &compared->sites.rows.items[row];
        uint32_t function = compared->changes[row].function;
        const struct function_change *change = &compared->functions.items[function];
        if (change->row == row && function_regressed(compared, function, limit))
            ARRAY_PUSH(found, {site->function, site->file, site->line, change->base_value,
                               change->value, whole});
    }
    return found;
}

regression_list regressions_of_units(const struct compared_units *compared,
                                     struct growth_limit limit) {
    regression_list found = {0};
    uint64_t largest[UNIT_COMPILATION + 1] = {0};
    ARRAY_EACH (pair, compared->pairs) {
        uint64_t base = unit_pair_figures(pair, compared->order)[SIDE_BASE];
        if (base > largest[unit_pair_kind(pair)])
            largest[unit_pair_kind(pair)] = base;
    }
    ARRAY_EACH (pair, compared->pairs) {
        const uint64_t *figures = unit_pair_figures(pair, compared->order);
        uint64_t whole = largest[unit_pair_kind(pair)];
        uint64_t base = pair->rows[SIDE_BASE] ? figures[SIDE_BASE] : whole;
        if (growth_exceeds(limit, base, figures[SIDE_CURRENT], whole))
            ARRAY_PUSH(found, {trace_text(compared->sides[SIDE_CURRENT].trace,
                                          pair->rows[SIDE_CURRENT]->unit->name),
                               "", 0, figures[SIDE_BASE], figures[SIDE_CURRENT], whole});
    }
    return found;
}
