#include "query/findings/trim_blockers.h"

#include "base/order.h"
#include "query/findings/own_work.h"
#include "query/kinds.h"
#include "query/stacks/frame_roles.h"

static bool add_kind(struct trim_blockers *blockers, const struct selection *selection,
                     const char *kind, struct error *error) {
    const struct trace *trace = selection->trace;
    struct sites sites;
    bool found = own_work_sites(&sites, selection, kind, error),
         has_run = !strcmp(kind, KIND_DISPATCH);
    ARRAY_EACH (site, sites.rows)
        if (!julia_frame_is_top_level(trace, &trace->frames.items[site->frame]))
            ARRAY_PUSH(blockers->rows, (struct trim_blocker){*site, has_run ? site->count : 0});
    sites_clear(&sites);
    return found;
}

static int compare_lines(const struct site *left, const struct site *right) {
    int order = strcmp(left->file, right->file);
    return order ? order : ORDER_OF(left->line, right->line);
}

static int compare_blockers(const void *left_blocker, const void *right_blocker) {
    const struct trim_blocker *left = left_blocker, *right = right_blocker;
    int order = compare_lines(&left->site, &right->site);
    order = order ? order : ORDER_OF(right->calls, left->calls);
    return order ? order : strcmp(left->site.label, right->site.label);
}

static void merge_lines(struct trim_blockers *blockers) {
    struct trim_blocker *rows = blockers->rows.items;
    if (!blockers->rows.count)
        return;
    qsort(rows, blockers->rows.count, sizeof *rows, compare_blockers);
    size_t kept = 1;
    for (size_t index = 1; index < blockers->rows.count; index++) {
        if (compare_lines(&rows[kept - 1].site, &rows[index].site) == 0)
            rows[kept - 1].calls = quantity_add(rows[kept - 1].calls, rows[index].calls);
        else
            rows[kept++] = rows[index];
    }
    blockers->rows.count = kept;
}

bool trim_blockers_find(struct trim_blockers *blockers, const struct trace *trace,
                        struct filter filter, struct error *error) {
    *blockers = (struct trim_blockers){
        .trace = trace, .knows_idle_sites = trace_find_kind(trace, KIND_DYNAMIC_SITES)};
    if (!kind_check(trace, KIND_DISPATCH, error))
        return false;
    struct selection selection;
    // Sites are found while they are compiled.
    bool found = selection_make(&selection, trace, &filter, error) &&
                 add_kind(blockers, &selection, KIND_DYNAMIC_SITES, error);
    if (found) {
        own_work_drop_compilations(&selection);
        found = add_kind(blockers, &selection, KIND_DISPATCH, error);
    }
    selection_clear(&selection);
    merge_lines(blockers);
    return found;
}

void trim_blockers_clear(struct trim_blockers *blockers) {
    free(blockers->rows.items);
    *blockers = (struct trim_blockers){0};
}
