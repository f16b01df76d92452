#include "query/span_summaries.h"

#include "base/map.h"
#include "query/histogram.h"
#include "query/summaries.h"

enum {
    // A picture decodes the blocks that are more than about this many columns wide.
    CELLS_IN_BLOCK = 64
};

struct span_summer {
    const struct peers *peers;
    const struct span_lanes *lanes;
    struct span_summary *summary;
    uint32_t *sum_positions; // by context, from 1
    uint32_t *run_positions; // by lane, from 1: its latest run
    struct map bucket_positions;
};

static void add_to(struct span_sum *sum, uint64_t count, uint64_t duration) {
    sum->count = quantity_add(sum->count, count);
    sum->duration = quantity_add(sum->duration, duration);
}

static void sum_by_context(struct span_summer *summer, const struct trace_event *span) {
    struct span_summary *summary = summer->summary;
    uint32_t *position = &summer->sum_positions[span->context];
    if (!*position) {
        ARRAY_PUSH(summary->by_context, {.context = span->context});
        *position = (uint32_t)summary->by_context.count;
    }
    add_to(&summary->by_context.items[*position - 1], span->count, span->duration);
}

static void sum_by_bucket(struct span_summer *summer, const struct trace_event *span) {
    struct span_summary *summary = summer->summary;
    uint64_t duration = quantity_add(span->duration, span->amount);
    uint32_t peer = summer->peers->of_scope[span->context];
    uint64_t key = map_pair(peer, histogram_bucket_of(duration, span->count));
    uint64_t position = map_get(&summer->bucket_positions, key);
    if (!position) {
        ARRAY_PUSH(summary->by_bucket, {.context = peer});
        map_put(&summer->bucket_positions, key, position = summary->by_bucket.count);
    }
    add_to(&summary->by_bucket.items[position - 1], span->count, duration);
}

static void add_run(struct span_summer *summer, const struct trace_event *span) {
    struct span_summary *summary = summer->summary;
    uint32_t *position = &summer->run_positions[summer->lanes->of_context[span->context]];
    struct span_run run = span_run_of(span);
    struct span_run *latest = *position ? &summary->runs.items[*position - 1] : NULL;
    if (latest && span_runs_share_cell(latest, &run, summary->grain) &&
        run.start >= latest->start &&
        summer->peers->of_work[latest->context] == summer->peers->of_work[run.context]) {
        span_run_merge(latest, &run);
    } else {
        ARRAY_PUSH(summary->runs, run);
        *position = (uint32_t)summary->runs.count;
    }
}

static void sum_block(struct span_summer *summer, const struct trace_event *spans, size_t count) {
    struct span_summary *summary = summer->summary;
    summary->start = UINT64_MAX;
    for (const struct trace_event *span = spans; span < spans + count; span++) {
        uint64_t end = quantity_add(span->time, span->duration);
        summary->start = end < summary->start ? end : summary->start;
        summary->end = end > summary->end ? end : summary->end;
    }
    summary->grain = span_grain_of((summary->end - summary->start) / CELLS_IN_BLOCK);
    for (const struct trace_event *span = spans; span < spans + count; span++) {
        if (span->time < summary->start) {
            ARRAY_PUSH(summary->early, *span);
            continue;
        }
        sum_by_context(summer, span);
        add_run(summer, span);
        if (span->count)
            sum_by_bucket(summer, span);
    }
    ARRAY_EACH (sum, summary->by_context) {
        summer->sum_positions[sum->context] = 0;
        summer->run_positions[summer->lanes->of_context[sum->context]] = 0;
    }
    map_clear(&summer->bucket_positions);
}

bool span_summaries_make(struct span_summaries *summaries, const struct trace *trace,
                         const struct peers *peers) {
    *summaries = (struct span_summaries){.lanes = span_lanes_make(trace)};
    struct span_summer summer = {
        .peers = peers,
        .lanes = &summaries->lanes,
        .sum_positions = allocate_zeroed(trace->contexts.count, sizeof(uint32_t)),
        .run_positions = allocate_zeroed(summaries->lanes.count, sizeof(uint32_t))};
    uint32_t kind = trace_find_kind(trace, KIND_WALL);
    bool made = true;
    ARRAY_EACH (block, trace->blocks) {
        if (!made || !kind || block->header.table != TABLE_EVENTS || block->header.kind != kind)
            continue;
        struct trace_event *spans = trace_block_rows(trace, block, &(struct error){0});
        made = spans;
        ARRAY_PUSH(summaries->blocks, {.block = block});
        summer.summary = &summaries->blocks.items[summaries->blocks.count - 1];
        sum_block(&summer, spans, spans ? block->header.rows : 0);
        free(spans);
    }
    free(summer.sum_positions);
    free(summer.run_positions);
    return made;
}

void span_summaries_clear(struct span_summaries *summaries) {
    ARRAY_EACH (summary, summaries->blocks) {
        free(summary->early.items);
        free(summary->by_context.items);
        free(summary->by_bucket.items);
        free(summary->runs.items);
    }
    free(summaries->blocks.items);
    span_lanes_clear(&summaries->lanes);
    *summaries = (struct span_summaries){0};
}

static bool is_core_needed(const struct span_summary *summary, const struct selection *selection) {
    if (summary->end < selection->from || summary->start >= selection->to)
        return false;
    ARRAY_EACH (sum, summary->by_context)
        if (selection->contexts[sum->context])
            return true;
    return false;
}

bool span_summaries_visit(const struct selection *selection, span_summary_visitor *offer,
                          event_visitor *visit, void *state, struct error *error) {
    const struct trace *trace = selection->trace;
    const struct span_summaries *summaries = summaries_spans(trace);
    if (!summaries)
        return events_visit(selection, trace_find_kind(trace, KIND_WALL), visit, state, error);
    ARRAY_EACH (summary, summaries->blocks) {
        ARRAY_EACH (span, summary->early)
            if (event_is_selected(selection, span))
                visit(span, state);
        if (!is_core_needed(summary, selection) || offer(summary, state))
            continue;
        struct trace_event *spans = trace_block_rows(trace, summary->block, error);
        if (!spans)
            return false;
        for (size_t row = 0; row < summary->block->header.rows; row++)
            if (spans[row].time >= summary->start && event_is_selected(selection, &spans[row]))
                visit(&spans[row], state);
        free(spans);
    }
    return true;
}
