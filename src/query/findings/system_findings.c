#include "query/findings/system_findings.h"

#include "base/order.h"
#include "query/kinds.h"

struct kind_search {
    struct system_findings *findings;
    const struct selection *selection;
    enum query_frames frames;
    struct error *error;
    bool failed;
};

static int compare_times(const void *left_total, const void *right_total) {
    const struct wait_total *left = left_total, *right = right_total;
    if (left->time != right->time)
        return ORDER_OF(right->time, left->time);
    return strcmp(left->label, right->label);
}

static void sum_by_wait(struct system_findings *findings, const struct profile *profile) {
    struct map numbers = {0};
    ARRAY_EACH (entry, profile->entries) {
        if (!map_get(&numbers, entry->label)) {
            ARRAY_PUSH(findings->wait_totals, {trace_text(profile->trace, entry->label), 0});
            map_put(&numbers, entry->label, findings->wait_totals.count);
        }
        uint64_t *time = &findings->wait_totals.items[map_get(&numbers, entry->label) - 1].time;
        *time = quantity_add(*time, entry->value);
    }
    map_clear(&numbers);
    ARRAY_SORT(findings->wait_totals, compare_times);
}

static bool find_waits(struct system_findings *findings, struct selection selection,
                       enum query_frames frames, struct error *error) {
    if (selection.shown_waits == WAIT_PASSIVE)
        selection.shown_waits = WAIT_BLOCKING;
    struct query query = {.kind = KIND_OFF_CPU, .frames = frames};
    struct profile profile;
    bool found = profile_make(&profile, &selection, &query, error);
    if (found) {
        findings->waits = (struct kind_finding){sites_make(&profile), profile.is_sampled};
        findings->idle = profile.idle;
        sum_by_wait(findings, &profile);
    }
    profile_clear(&profile);
    return found && thread_times_make(&findings->threads, &selection, error);
}

static void find_kind(const char *kind, void *state) {
    struct kind_search *search = state;
    if (search->failed || !kind_is_of_system(kind))
        return;
    struct query query = {.kind = kind,
                          .frames = search->frames,
                          .weight = kind_is_io(kind) ? WEIGHT_TIME : WEIGHT_OF_KIND};
    struct profile profile;
    search->failed = !profile_make(&profile, search->selection, &query, search->error);
    if (!search->failed)
        ARRAY_PUSH(search->findings->others, {sites_make(&profile), profile.is_sampled});
    profile_clear(&profile);
}

bool system_findings_make(struct system_findings *findings, const struct selection *selection,
                          enum query_frames frames, struct error *error) {
    *findings =
        (struct system_findings){.has_waits = kind_is_recorded(selection->trace, KIND_OFF_CPU)};
    struct kind_search search = {findings, selection, frames, error, false};
    kinds_visit(selection->trace, find_kind, &search);
    return !search.failed &&
           (!findings->has_waits || find_waits(findings, *selection, frames, error));
}

void system_findings_clear(struct system_findings *findings) {
    sites_clear(&findings->waits.sites);
    free(findings->wait_totals.items);
    thread_times_clear(&findings->threads);
    ARRAY_EACH (other, findings->others)
        sites_clear(&other->sites);
    free(findings->others.items);
    *findings = (struct system_findings){0};
}
