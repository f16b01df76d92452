#include "query/comparison/compared_units.h"

#include "base/order.h"
#include "query/comparison/comparison_flaws.h"
#include "query/comparison/unit_partners.h"

static void add_pair(struct compared_units *compared, const struct unit_row *base,
                     const struct unit_row *current, enum trace_measure measure) {
    struct unit_pair pair = {.rows = {base, current}};
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (pair.rows[side]) {
            pair.peaks[side] = pair.rows[side]->peaks[measure].bytes;
            pair.times[side] = unit_wall_time(pair.rows[side]);
        }
    ARRAY_PUSH(compared->pairs, pair);
}

static int compare_sizes(const uint64_t *left, const uint64_t *right) {
    uint64_t one = change_size(left[SIDE_BASE], left[SIDE_CURRENT]);
    uint64_t other = change_size(right[SIDE_BASE], right[SIDE_CURRENT]);
    return ORDER_OF(other, one);
}

static int compare_changes(const void *left_pair, const void *right_pair, void *chosen) {
    const struct unit_pair *left = left_pair, *right = right_pair;
    enum unit_order by = *(const enum unit_order *)chosen;
    if (unit_pair_kind(left) != unit_pair_kind(right))
        return unit_pair_kind(left) == UNIT_PROCESS ? 1 : -1;
    int order = compare_sizes(unit_pair_figures(left, by), unit_pair_figures(right, by));
    enum side side = unit_pair_side(left);
    order = order ? order : (int)unit_pair_side(right) - (int)side;
    return order ? order : ORDER_OF(left->rows[side], right->rows[side]);
}

static void sort_pairs(struct compared_units *compared) {
    if (compared->pairs.count)
        qsort_r(compared->pairs.items, compared->pairs.count, sizeof *compared->pairs.items,
                compare_changes, &compared->order);
}

static void add_caveats(struct compared_units *compared, const struct selection *const *sides) {
    comparison_find_flaws(&compared->flaws, sides, NULL);
    struct caveats own[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        bool has_figures = false;
        ARRAY_EACH (pair, compared->pairs)
            has_figures |= unit_pair_figures(pair, compared->order)[side] != 0;
        if (!has_figures)
            caveats_add(&compared->flaws, "%s has no unit with %s", sides[side]->trace->name,
                        compared->order == UNITS_BY_TIME ? "a time" : "a peak of this measure");
        own[side] = caveats_make(sides[side], NULL);
    }
    comparison_join_caveats(&compared->caveats, &compared->flaws, own);
}

bool compared_units_make(struct compared_units *compared, const struct selection *base,
                         const struct selection *current, struct unit_listing listing,
                         enum trace_measure measure, struct error *error) {
    *compared = (struct compared_units){.order = listing.order};
    // A glob for a current name need not fit its partner's.
    struct unit_listing unnamed = listing;
    unnamed.glob = NULL;
    if (!units_make(&compared->sides[SIDE_BASE], base, unnamed, error) ||
        !units_make(&compared->sides[SIDE_CURRENT], current, listing, error))
        return false;
    struct map unpaired = {0};
    ARRAY_EACH (row, compared->sides[SIDE_BASE].rows)
        map_put(&unpaired, row->unit->id, (uint64_t)row);
    uint32_t *partners = unit_partners_find(base->trace, current->trace);
    ARRAY_EACH (row, compared->sides[SIDE_CURRENT].rows)
        add_pair(compared, (void *)map_remove(&unpaired, partners[row->unit->id]), row, measure);
    for (uint32_t id = 1; id < current->trace->units.count; id++)
        if (unit_is_selected(current, id))
            map_remove(&unpaired, partners[id]);
    ARRAY_EACH (row, compared->sides[SIDE_BASE].rows)
        if (map_get(&unpaired, row->unit->id) && unit_is_listed(base->trace, row->unit, listing))
            add_pair(compared, row, NULL, measure);
    free(partners);
    map_clear(&unpaired);
    sort_pairs(compared);
    add_caveats(compared, (const struct selection *[]){base, current});
    return true;
}

static uint64_t scale(uint64_t value, const struct figures *sums) {
    return noise_scale(&(struct noise){.scale_to = sums->values[SIDE_CURRENT],
                                       .scale_from = sums->values[SIDE_BASE]},
                       value);
}

void compared_units_normalize(struct compared_units *compared) {
    struct figures peaks[UNIT_COMPILATION + 1] = {0}, times[UNIT_COMPILATION + 1] = {0};
    ARRAY_EACH (pair, compared->pairs)
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            figures_add(&peaks[unit_pair_kind(pair)], side, pair->peaks[side], 0);
            figures_add(&times[unit_pair_kind(pair)], side, pair->times[side], 0);
        }
    ARRAY_EACH (pair, compared->pairs) {
        pair->peaks[SIDE_BASE] = scale(pair->peaks[SIDE_BASE], &peaks[unit_pair_kind(pair)]);
        pair->times[SIDE_BASE] = scale(pair->times[SIDE_BASE], &times[unit_pair_kind(pair)]);
    }
    sort_pairs(compared);
}

void compared_units_clear(struct compared_units *compared) {
    for (enum side side = 0; side < SIDE_COUNT; side++)
        units_clear(&compared->sides[side]);
    free(compared->pairs.items);
    caveats_clear(&compared->caveats);
    caveats_clear(&compared->flaws);
    *compared = (struct compared_units){0};
}
