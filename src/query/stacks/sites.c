#include "query/stacks/sites.h"

#include "base/order.h"
#include "query/stacks/site_finder.h"

void site_add(struct site *site, const struct site *more) {
    site->value = quantity_add(site->value, more->value);
    site->count = quantity_add(site->count, more->count);
    site->amount = quantity_add(site->amount, more->amount);
    latency_add(&site->latency, more->latency);
}

// The few entries that differ only in their detail or waker get a row each, which sorting merges.
static void sum_by_frame(struct sites *sites, const struct profile *profile, bool is_innermost) {
    const struct trace *trace = profile->trace;
    struct site_finder *finder =
        site_finder_make(trace, profile->is_memory, profile->has_scope_frames);
    bool has_wakers = strcmp(profile->kind, KIND_OFF_CPU) == 0;
    struct map numbers = {0};
    ARRAY_EACH (entry, profile->entries) {
        uint32_t frame = is_innermost ? site_innermost_frame(trace, entry->stack)
                                      : site_finder_frame(finder, entry);
        uint64_t number = has_wakers ? 0 : map_get(&numbers, map_pair(frame, entry->label));
        if (!number || sites->rows.items[number - 1].detail != trace_text(trace, entry->detail)) {
            ARRAY_PUSH(sites->rows, site_finder_describe(finder, frame, entry));
            number = sites->rows.count;
            map_put(&numbers, map_pair(frame, entry->label), number);
        }
        struct site *site = &sites->rows.items[number - 1];
        site_add(site, &(struct site){.value = entry->value,
                                      .count = entry->count,
                                      .amount = entry->amount,
                                      .latency = entry->latency});
        sites->amount = quantity_add(sites->amount, entry->amount);
        if (has_wakers) {
            site->detail = "";
            site->waker = site_finder_waker(finder, entry);
        }
    }
    map_clear(&numbers);
    site_finder_free(finder);
}

// A source line is one site in whichever modules it was compiled into.
static int compare_places(const void *left_site, const void *right_site) {
    const struct site *left = left_site, *right = right_site;
    int order = strcmp(left->function, right->function);
    order = order ? order : strcmp(left->file, right->file);
    order = order ? order : ORDER_OF(left->line, right->line);
    order = order ? order : strcmp(left->label, right->label);
    order = order ? order : strcmp(left->detail, right->detail);
    return order || *left->file ? order : strcmp(left->module, right->module);
}

static int compare_values(const void *left_site, const void *right_site) {
    const struct site *left = left_site, *right = right_site;
    if (left->value != right->value)
        return ORDER_OF(right->value, left->value);
    return compare_places(left, right);
}

// The threads of a pool have names of their own and share their code, so a name tells wakers apart
// only where they have no stack.
static int compare_wakers(const struct site_waker *left, const struct site_waker *right) {
    if (!left->thread || !right->thread)
        return !right->thread - !left->thread;
    int order = strcmp(left->function, right->function);
    order = order ? order : strcmp(left->file, right->file);
    order = order ? order : ORDER_OF(left->line, right->line);
    return order || *left->function ? order : strcmp(left->thread, right->thread);
}

static int compare_places_and_wakers(const void *left_site, const void *right_site) {
    const struct site *left = left_site, *right = right_site;
    int order = compare_places(left, right);
    order = order ? order : compare_wakers(&left->waker, &right->waker);
    return order ? order : ORDER_OF(right->value, left->value);
}

// Returns the end of the rows that are at the place of `first`, and their sum in `merged`.
static struct site *merge_place(struct site *merged, struct site *first, const struct site *end) {
    struct site sum = *first, *next = first + 1;
    struct site_waker latest = first->waker;
    sum.waker.value = latest.value = latest.thread ? first->value : 0;
    for (; next < end && compare_places(&sum, next) == 0; next++) {
        site_add(&sum, next);
        if (compare_wakers(&latest, &next->waker) != 0)
            latest = next->waker;
        latest.value = latest.thread ? quantity_add(latest.value, next->value) : 0;
        if (latest.value > sum.waker.value)
            sum.waker = latest;
    }
    *merged = sum;
    return next;
}

static struct sites make(const struct profile *profile, bool is_innermost) {
    const struct trace *trace = profile->trace;
    struct sites sites = {
        .total = profile->total,
        .count = profile->count,
        .unit = profile->unit,
        .kind = profile->kind,
        .counted = profile->counted,
        .has_scope_frames = profile->has_scope_frames,
        .has_latencies = profile->has_latencies,
        .lacks_counts = trace->kinds.items[trace_find_kind(trace, profile->kind)].lacks_counts};
    sum_by_frame(&sites, profile, is_innermost);
    if (!sites.rows.count)
        return sites;
    struct site *rows = sites.rows.items, *end = rows + sites.rows.count;
    qsort(rows, sites.rows.count, sizeof *rows, compare_places_and_wakers);
    sites.rows.count = 0;
    for (struct site *next = rows; next < end;)
        next = merge_place(&rows[sites.rows.count++], next, end);
    qsort(rows, sites.rows.count, sizeof *rows, compare_values);
    return sites;
}

struct sites sites_make(const struct profile *profile) {
    return make(profile, false);
}

struct sites sites_make_innermost(const struct profile *profile) {
    return make(profile, true);
}

void sites_clear(struct sites *sites) {
    free(sites->rows.items);
    *sites = (struct sites){0};
}
