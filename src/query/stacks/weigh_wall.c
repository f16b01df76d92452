// The profile of time in scopes. A span holds its whole duration, so a context's own time is that
// of its spans less that of the contexts nested in it.
#include "query/stacks/weighing.h"
#include "query/summaries.h"
#include "query/timeline/span_summaries.h"

struct context_time {
    uint64_t own, nested, count;
};

struct wall_weighing {
    const struct selection *selection;
    struct context_time *contexts;
};

static void add_span(const struct trace_event *span, void *state) {
    const struct wall_weighing *weighing = state;
    struct context_time *time = &weighing->contexts[span->context];
    time->own = quantity_add(time->own, events_prorate(weighing->selection, span, span->duration));
    if (span->time >= weighing->selection->from)
        time->count = quantity_add(time->count, span->count);
}

static bool take_summary(const struct span_summary *summary, void *state) {
    const struct wall_weighing *weighing = state;
    if (!span_summary_is_inside(summary, weighing->selection))
        return false;
    ARRAY_EACH (sum, summary->by_context) {
        struct context_time *time = &weighing->contexts[sum->context];
        if (!weighing->selection->contexts[sum->context])
            continue;
        time->own = quantity_add(time->own, sum->duration);
        time->count = quantity_add(time->count, sum->count);
    }
    return true;
}

// Work for another unit is not its surroundings' own time, even if the filter leaves it out.
static struct selection with_nested(const struct selection *selection) {
    const struct trace *trace = selection->trace;
    struct selection wider = *selection;
    wider.contexts = allocate_zeroed(trace->contexts.count, sizeof *wider.contexts);
    for (size_t row = 0; row < trace->contexts.count; row++) {
        uint32_t parent = trace->contexts.items[row].parent;
        wider.contexts[row] = selection->contexts[row] || selection->contexts[parent];
    }
    return wider;
}

// Children come after their parents. Peers make the same entry, so they are added up first.
static void add_own_times(struct profile *profile, const struct selection *selection,
                          struct context_time *times) {
    const struct trace *trace = selection->trace;
    const struct peers *peers = summaries_peers(trace);
    for (uint32_t context = (uint32_t)trace->contexts.count - 1; context; context--) {
        struct context_time *time = &times[context];
        if (!time->own && !time->count)
            continue;
        struct context_time *parent = &times[trace->contexts.items[context].parent];
        parent->nested = quantity_add(parent->nested, time->own);
        // A root has no spans, and a cut file lacks those that were still open.
        time->own = time->own > time->nested ? time->own - time->nested : 0;
        if (!selection->contexts[context])
            *time = (struct context_time){0};
    }
    for (uint32_t context = (uint32_t)trace->contexts.count - 1; context; context--) {
        struct context_time time = times[context];
        if (!time.own && !time.count)
            continue;
        struct context_time *peer = &times[peers ? peers->of_scope[context] : context];
        if (peer != &times[context]) {
            peer->own = quantity_add(peer->own, time.own);
            peer->count = quantity_add(peer->count, time.count);
            continue;
        }
        uint64_t count = context_is_scope(trace, context) ? time.count : 0;
        profile_add(profile,
                    (struct profile_entry){.context = context, .value = time.own, .count = count});
    }
}

static bool weigh_sums(struct profile *profile, const struct selection *selection,
                       const struct selection *wider, struct error *error) {
    struct context_time *times = allocate_zeroed(selection->trace->contexts.count, sizeof *times);
    bool summed = span_summaries_visit(wider, take_summary, add_span,
                                       &(struct wall_weighing){wider, times}, error);
    if (summed)
        add_own_times(profile, selection, times);
    free(times);
    return summed;
}

bool weigh_wall(struct profile *profile, const struct selection *selection,
                const struct query *query, struct error *error) {
    profile->unit = QUANTITY_NANOSECONDS;
    profile->counted = "scopes";
    if (query->weight == WEIGHT_BYTES)
        return error_set(error, "the kind wall has no bytes to weigh; try --weight count");
    if (!profile->has_scope_frames)
        return error_set(error, "the kind wall has stacks of scopes only; --of cpu has code");
    struct selection wider = with_nested(selection);
    bool weighed =
        (profile->keeps_order ? weigh_wall_steps : weigh_sums)(profile, selection, &wider, error);
    free(wider.contexts);
    return weighed;
}
