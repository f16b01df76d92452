#include "query/findings/region_excess.h"

#include "base/order.h"

enum {
    MANY_REGIONS = 1000,    // too many if they are also far above the median
    TIMES_THE_MEDIAN = 10,  // which is this far
    ABSURD_REGIONS = 10000, // too many whatever the others do
};

static int compare_counts(const void *left_count, const void *right_count) {
    uint64_t left = *(const uint64_t *)left_count, right = *(const uint64_t *)right_count;
    return ORDER_OF(left, right);
}

static uint64_t median_regions(const struct units *units) {
    uint64_t *counts = allocate_zeroed(units->compilations, sizeof *counts);
    for (size_t index = 0; index < units->compilations; index++)
        counts[index] = units->rows.items[index].regions;
    qsort(counts, units->compilations, sizeof *counts, compare_counts);
    uint64_t median = counts[(units->compilations - 1) / 2];
    free(counts);
    return median;
}

static bool is_too_many(uint64_t regions, uint64_t median) {
    return regions >= ABSURD_REGIONS ||
           (regions >= MANY_REGIONS && regions / TIMES_THE_MEDIAN >= median);
}

static bool find_site(struct region_excess *excess, const struct trace *trace, struct filter filter,
                      struct error *error) {
    filter.unit = (struct optional_number){true, excess->unit->id};
    struct selection selection;
    struct profile profile = {0};
    bool found = selection_make(&selection, trace, &filter, error) &&
                 profile_make(&profile, &selection, &(struct query){.kind = KIND_REGIONS}, error);
    if (found) {
        struct sites sites = sites_make(&profile);
        if (sites.rows.count)
            excess->site = sites.rows.items[0];
        sites_clear(&sites);
    }
    profile_clear(&profile);
    selection_clear(&selection);
    return found;
}

bool region_excess_find(struct region_excess *excess, const struct units *units,
                        struct filter filter, struct error *error) {
    *excess = (struct region_excess){.median = units->compilations ? median_regions(units) : 0};
    for (size_t index = 0; index < units->compilations; index++) {
        const struct unit_row *row = &units->rows.items[index];
        if (!is_too_many(row->regions, excess->median))
            continue;
        excess->others += excess->unit != NULL;
        if (row->regions > excess->regions) {
            excess->unit = row->unit;
            excess->regions = row->regions;
        }
    }
    return !excess->unit || find_site(excess, units->trace, filter, error);
}
