#include "query/comparison/compared_sites.h"

#include "base/order.h"
#include "query/comparison/builds.h"
#include "query/comparison/matching.h"

// The sites of either side that are one row of the result.
struct row {
    struct site site;
    struct site_change change;
    struct figures figures;
    size_t arrival;
};

struct pairing {
    struct compared_sites *compared;
    const struct comparison *comparison;
    struct matching *matching;
    ARRAY(struct row) rows;
    ARRAY(struct figures) functions;
    struct map texts, row_numbers, function_numbers;
};

// Numbers in the matching.
struct site_parts {
    uint32_t place, label, detail;
};

static struct site_parts *add_parts(const struct pairing *pairing, enum side side,
                                    const struct sites *sites) {
    struct site_parts *parts = allocate_zeroed(sites->rows.count, sizeof *parts);
    bool has_labels = !comparison_has_folded_side(pairing->comparison);
    for (size_t index = 0; index < sites->rows.count; index++) {
        const struct site *site = &sites->rows.items[index];
        // In folded stacks a label is the innermost frame.
        struct code_place place = has_labels || !*site->label
                                      ? (struct code_place){site->function, site->file, site->line}
                                      : (struct code_place){site->label, "", 0};
        struct code_place label = {has_labels ? site->label : "", "", 0};
        struct code_place detail = {has_labels ? site->detail : "", "", 0};
        parts[index].place = matching_add(pairing->matching, side, place, site->value);
        parts[index].label = matching_add(pairing->matching, side, label, site->value);
        parts[index].detail = matching_add(pairing->matching, side, detail, site->value);
    }
    return parts;
}

static void generalise(struct pairing *pairing, const char **shown, const char *other,
                       uint32_t part) {
    struct interner *names = &pairing->compared->names;
    if (strcmp(*shown, other) != 0)
        *shown = interner_text(
            names, interner_add(names, matching_get(pairing->matching, part).stable_name));
}

// A further site of the side that the row shows.
static void absorb(struct pairing *pairing, struct site *shown, const struct site *site,
                   struct site_parts parts) {
    generalise(pairing, &shown->function, site->function, parts.place);
    generalise(pairing, &shown->label, site->label, parts.label);
    generalise(pairing, &shown->detail, site->detail, parts.detail);
    if (strcmp(shown->module, site->module) != 0)
        shown->module = "";
    if (shown->line != site->line)
        shown->line = 0;
    site_add(shown, site);
}

// The current side comes first, so a row that the base starts is of a site that is gone.
static void add_site(struct pairing *pairing, enum side side, const struct site *site,
                     struct site_parts parts) {
    struct match match = matching_get(pairing->matching, parts.place);
    uint32_t texts =
        map_number(&pairing->texts, map_pair(matching_get(pairing->matching, parts.label).place,
                                             matching_get(pairing->matching, parts.detail).place));
    size_t index = map_number(&pairing->row_numbers, map_pair(match.place, texts)) - 1;
    uint32_t function = map_number(&pairing->function_numbers, match.function) - 1;
    if (index == pairing->rows.count)
        ARRAY_PUSH(pairing->rows,
                   {*site, {.is_gone = side == SIDE_BASE, .function = function}, .arrival = index});
    else if (side == SIDE_CURRENT || pairing->rows.items[index].change.is_gone)
        absorb(pairing, &pairing->rows.items[index].site, site, parts);
    struct row *row = &pairing->rows.items[index];
    if (side == SIDE_BASE && !row->change.base)
        row->change.base = site;
    ARRAY_EXTEND(pairing->functions, function + 1);
    figures_add(&row->figures, side, site->value, site->count);
    figures_add(&pairing->functions.items[function], side, site->value, site->count);
}

static void judge_rows(struct pairing *pairing) {
    const struct noise *noise = &pairing->comparison->noise;
    size_t tests = 0;
    ARRAY_EACH (row, pairing->rows)
        tests += noise_is_testable(noise, &row->figures);
    ARRAY_EACH (row, pairing->rows) {
        const struct site *site = &row->site;
        row->change.base_value = noise_scale(noise, row->figures.values[SIDE_BASE]);
        row->change.base_count = row->figures.counts[SIDE_BASE];
        row->change.verdict = noise_judge(noise, &row->figures, tests);
        if (row->change.is_gone)
            row->site = (struct site){site->function, site->file,   site->module,
                                      site->label,    site->detail, .line = site->line};
    }
}

static int compare_changes(const void *left_row, const void *right_row) {
    const struct row *left = left_row, *right = right_row;
    if (verdict_is_real(left->change.verdict) != verdict_is_real(right->change.verdict))
        return verdict_is_real(left->change.verdict) ? -1 : 1;
    uint64_t one = change_size(left->change.base_value, left->site.value);
    uint64_t other = change_size(right->change.base_value, right->site.value);
    if (one != other)
        return ORDER_OF(other, one);
    return ORDER_OF(left->arrival, right->arrival);
}

static void judge_functions(struct pairing *pairing) {
    struct compared_sites *compared = pairing->compared;
    const struct noise *noise = &pairing->comparison->noise;
    size_t tests = 0;
    ARRAY_EACH (figures, pairing->functions)
        tests += noise_is_testable(noise, figures);
    ARRAY_EACH (figures, pairing->functions)
        ARRAY_PUSH(compared->functions,
                   {noise_scale(noise, figures->values[SIDE_BASE]), figures->values[SIDE_CURRENT],
                    .verdict = noise_judge(noise, figures, tests)});
    for (size_t index = pairing->rows.count; index-- > 0;) {
        const struct row *row = &pairing->rows.items[index];
        if (row->site.value > row->change.base_value)
            compared->functions.items[row->change.function].row = index;
    }
}

// Puts the rows in place of the current side's own sites.
static void finish(struct pairing *pairing) {
    struct compared_sites *compared = pairing->compared;
    judge_rows(pairing);
    ARRAY_SORT(pairing->rows, compare_changes);
    judge_functions(pairing);
    compared->sites.rows.count = 0;
    compared->changes = allocate_zeroed(pairing->rows.count, sizeof *compared->changes);
    ARRAY_EACH (row, pairing->rows) {
        compared->changes[compared->sites.rows.count] = row->change;
        ARRAY_PUSH(compared->sites.rows, row->site);
    }
}

struct compared_sites compared_sites_make(const struct comparison *comparison) {
    const struct profile *profiles = comparison->profiles;
    struct figures totals = comparison_totals(comparison);
    struct compared_sites compared = {
        .base_total = noise_scale(&comparison->noise, profiles[SIDE_BASE].total),
        .verdict = noise_judge(&comparison->noise, &totals, 1),
        .is_by_function = trace_has_source_files(profiles[SIDE_BASE].trace) !=
                          trace_has_source_files(profiles[SIDE_CURRENT].trace)};
    struct sites *sides[SIDE_COUNT] = {&compared.base, &compared.sites};
    struct pairing pairing = {&compared, comparison, .matching = matching_begin(comparison)};
    struct site_parts *parts[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        *sides[side] = compared.is_by_function || comparison_has_folded_side(comparison)
                           ? sites_make_innermost(&profiles[side])
                           : sites_make(&profiles[side]);
        parts[side] = add_parts(&pairing, side, sides[side]);
    }
    matching_solve(pairing.matching);
    for (enum side side = SIDE_COUNT; side-- > 0;) {
        for (size_t index = 0; index < sides[side]->rows.count; index++)
            add_site(&pairing, side, &sides[side]->rows.items[index], parts[side][index]);
        free(parts[side]);
    }
    finish(&pairing);
    matching_free(pairing.matching);
    free(pairing.rows.items);
    free(pairing.functions.items);
    map_clear(&pairing.texts);
    map_clear(&pairing.row_numbers);
    map_clear(&pairing.function_numbers);
    return compared;
}

void compared_sites_clear(struct compared_sites *compared) {
    sites_clear(&compared->sites);
    sites_clear(&compared->base);
    interner_clear(&compared->names);
    free(compared->changes);
    free(compared->functions.items);
    *compared = (struct compared_sites){0};
}
