#include "query/timeline/track_spans.h"

#include "base/order.h"
#include "query/findings/own_work.h"
#include "query/summaries.h"
#include "query/timeline/span_summaries.h"

enum {
    // A merged span ends after 8 to 16 cells, so that a busy lane still shows what it is busy with.
    MERGED_CELLS_BITS = 4
};

struct lane {
    span_run_array runs;
    bool is_shown, is_disordered;
};

struct span_gatherer {
    struct selection wider; // takes in whole cells, so that runs do not depend on the edges
    const struct span_lanes *numbers;
    struct lane *lanes;
    unsigned grain;
    bool takes_summaries;
};

static void add_run(const struct span_gatherer *gatherer, const struct span_run *run) {
    struct lane *lane = &gatherer->lanes[gatherer->numbers->of_context[run->context]];
    if (!lane->is_shown)
        return;
    struct span_run *latest = lane->runs.count ? &lane->runs.items[lane->runs.count - 1] : NULL;
    lane->is_disordered |= latest && run->start < latest->start;
    if (latest && run->start >= latest->start && span_runs_share_cell(latest, run, gatherer->grain))
        span_run_merge(latest, run);
    else
        ARRAY_PUSH(lane->runs, *run);
}

static void add_span(const struct trace_event *span, void *gatherer) {
    struct span_run run = span_run_of(span);
    add_run(gatherer, &run);
}

static bool take_summary(const struct span_summary *summary, void *state) {
    const struct span_gatherer *gatherer = state;
    if (!gatherer->takes_summaries || summary->grain > gatherer->grain)
        return false;
    ARRAY_EACH (run, summary->runs)
        if (gatherer->wider.contexts[run->context] && run->end >= gatherer->wider.from &&
            run->start < gatherer->wider.to)
            add_run(gatherer, run);
    return true;
}

static int compare_starts(const void *left_run, const void *right_run) {
    const struct span_run *left = left_run, *right = right_run;
    return ORDER_OF(left->start, right->start);
}

static void put_in_order(const struct span_gatherer *gatherer, struct lane *lane) {
    span_run_array runs = lane->runs;
    qsort(runs.items, runs.count, sizeof *runs.items, compare_starts);
    lane->runs = (span_run_array){0};
    ARRAY_EACH (run, runs)
        add_run(gatherer, run);
    free(runs.items);
}

static bool are_neighbours(const struct span_run *left, const struct span_run *right,
                           uint64_t step) {
    return left->longest < step && right->longest < step &&
           right->start < quantity_add(left->end, step) &&
           !((left->start ^ right->start) >> span_grain_of(step) >> MERGED_CELLS_BITS);
}

// Also drops the runs outside the range.
static void merge_neighbours(span_run_array *runs, const struct selection *selection,
                             uint64_t step) {
    size_t kept = 0;
    ARRAY_EACH (run, *runs) {
        if (run->start >= selection->to ||
            (run->start < selection->from && run->end <= selection->from))
            continue;
        if (kept && are_neighbours(&runs->items[kept - 1], run, step))
            span_run_merge(&runs->items[kept - 1], run);
        else
            runs->items[kept++] = *run;
    }
    runs->count = kept;
}

// `collects` is by stack of scopes, or NULL.
static struct track_span describe(const struct trace *trace, const struct span_run *run,
                                  uint32_t depth, const bool *collects) {
    const struct trace_context *context = &trace->contexts.items[run->context];
    struct track_span span = {run->start, run->end, .depth = depth, .count = run->count};
    if (context_is_scope(trace, run->context)) {
        span.name = context_scope_name(trace, run->context);
        span.type = collects && collects[context->scope] ? SPAN_COLLECTION : SPAN_SCOPE;
    } else {
        span.name = trace->units.items[context->unit].name;
        span.unit = context->unit;
        span.type = SPAN_UNIT;
    }
    return span;
}

static void fill_tracks(struct tracks *tracks, const struct selection *selection,
                        const struct span_gatherer *gatherer) {
    const struct trace *trace = selection->trace;
    bool *collects = trace_find_kind(trace, KIND_GC) ? own_work_collecting_stacks(trace) : NULL;
    ARRAY_EACH (track, tracks->threads) {
        struct lane *lanes = &gatherer->lanes[gatherer->numbers->thread_starts[track->thread->id]];
        for (uint32_t depth = 0; depth < track->depth_count; depth++) {
            if (lanes[depth].is_disordered)
                put_in_order(gatherer, &lanes[depth]);
            merge_neighbours(&lanes[depth].runs, selection, tracks->columns.step);
            ARRAY_EACH (run, lanes[depth].runs)
                ARRAY_PUSH(track->spans, describe(trace, run, depth, collects));
        }
    }
    free(collects);
}

bool track_spans_add(struct tracks *tracks, const struct selection *selection,
                     const struct span_lanes *lanes, struct error *error) {
    const struct peers *peers = summaries_peers(selection->trace);
    struct span_gatherer gatherer = {
        *selection, lanes, allocate_zeroed(lanes->count, sizeof(struct lane)),
        span_grain_of(tracks->columns.step), peers && peers_agree(selection, peers->of_work)};
    uint64_t margin = quantity_add(tracks->columns.step, tracks->columns.step);
    gatherer.wider.from = selection->from > margin ? selection->from - margin : 0;
    gatherer.wider.to = quantity_add(selection->to, margin);
    ARRAY_EACH (track, tracks->threads) {
        const uint32_t *start = &lanes->thread_starts[track->thread->id];
        track->depth_count = start[1] - start[0];
        for (uint32_t lane = start[0]; lane < start[1]; lane++)
            gatherer.lanes[lane].is_shown = true;
    }
    bool added = span_summaries_visit(&gatherer.wider, take_summary, add_span, &gatherer, error);
    fill_tracks(tracks, selection, &gatherer);
    for (size_t lane = 0; lane < lanes->count; lane++)
        free(gatherer.lanes[lane].runs.items);
    free(gatherer.lanes);
    return added;
}
