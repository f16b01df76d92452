#include "query/timeline/span_summaries.h"

#include "base/map.h"
#include "query/histogram.h"
#include "query/summaries.h"

enum {
    // A picture decodes the blocks that are more than about this many columns wide.
    CELLS_IN_BLOCK = 128
};

// Where the spans of one context go in the block being summed.
struct context_slot {
    uint32_t lane, work;
    uint32_t buckets; // where its peer's start in `bucket_positions`
};

struct span_summer {
    const struct peers *peers;
    const struct span_lanes *lanes;
    struct span_summary *summary;
    ARRAY(struct context_slot) slots; // like the summary's `by_context`
    ARRAY(uint32_t) bucket_positions; // in `by_bucket`, from 1
    struct map peer_buckets;          // by peer: its slots' `buckets`, plus one
    uint32_t *slot_numbers;           // by context, from 1
    struct latest_run {
        uint32_t position, work; // in `runs`, from 1
    } * latest_runs;             // by lane
};

static void add_to(struct span_sum *sum, uint64_t count, uint64_t duration) {
    sum->count = quantity_add(sum->count, count);
    sum->duration = quantity_add(sum->duration, duration);
}

static void add_slot(struct span_summer *summer, uint32_t context) {
    uint32_t peer = summer->peers->of_scope[context];
    uint64_t buckets = map_get(&summer->peer_buckets, peer);
    if (!buckets) {
        map_put(&summer->peer_buckets, peer, buckets = summer->bucket_positions.count + 1);
        ARRAY_EXTEND(summer->bucket_positions, buckets - 1 + HISTOGRAM_BUCKETS);
    }
    ARRAY_PUSH(summer->slots, {summer->lanes->of_context[context], summer->peers->of_work[context],
                               (uint32_t)buckets - 1});
    ARRAY_PUSH(summer->summary->by_context, {.context = context});
    summer->slot_numbers[context] = (uint32_t)summer->slots.count;
}

static void sum_by_bucket(struct span_summer *summer, struct context_slot slot,
                          const struct trace_event *span) {
    struct span_summary *summary = summer->summary;
    uint64_t duration = quantity_add(span->duration, span->amount);
    uint32_t *position =
        &summer->bucket_positions.items[slot.buckets + histogram_bucket_of(duration, span->count)];
    if (!*position) {
        ARRAY_PUSH(summary->by_bucket, {.context = summer->peers->of_scope[span->context]});
        *position = (uint32_t)summary->by_bucket.count;
    }
    add_to(&summary->by_bucket.items[*position - 1], span->count, duration);
}

static void add_run(struct span_summer *summer, struct context_slot slot,
                    const struct trace_event *span) {
    struct span_summary *summary = summer->summary;
    struct latest_run *latest = &summer->latest_runs[slot.lane];
    struct span_run run = span_run_of(span);
    if (latest->position && latest->work == slot.work) {
        struct span_run *earlier = &summary->runs.items[latest->position - 1];
        if (span_runs_share_cell(earlier, &run, summary->grain) && run.start >= earlier->start) {
            span_run_merge(earlier, &run);
            return;
        }
    }
    ARRAY_PUSH(summary->runs, run);
    *latest = (struct latest_run){(uint32_t)summary->runs.count, slot.work};
}

static void sum_span(struct span_summer *summer, const struct trace_event *span) {
    if (!summer->slot_numbers[span->context])
        add_slot(summer, span->context);
    uint32_t number = summer->slot_numbers[span->context] - 1;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a context with a number has a slot
    struct context_slot slot = summer->slots.items[number];
    add_to(&summer->summary->by_context.items[number], span->count, span->duration);
    add_run(summer, slot, span);
    if (span->count)
        sum_by_bucket(summer, slot, span);
}

static void forget_block(struct span_summer *summer) {
    ARRAY_EACH (sum, summer->summary->by_context)
        summer->slot_numbers[sum->context] = 0;
    ARRAY_EACH (slot, summer->slots)
        summer->latest_runs[slot->lane].position = 0;
    summer->slots.count = summer->bucket_positions.count = 0;
    map_clear(&summer->peer_buckets);
}

static void sum_block(struct span_summer *summer, const struct trace_event *spans, size_t count) {
    struct span_summary *summary = summer->summary;
    uint64_t first_end = UINT64_MAX, last_end = 0;
    for (const struct trace_event *span = spans; span < spans + count; span++) {
        uint64_t end = quantity_add(span->time, span->duration);
        first_end = end < first_end ? end : first_end;
        last_end = end > last_end ? end : last_end;
    }
    ARRAY_RESERVE(summer->slots, 1);
    ARRAY_RESERVE(summer->bucket_positions, HISTOGRAM_BUCKETS);
    ARRAY_RESERVE(summary->by_context, 1);
    ARRAY_RESERVE(summary->by_bucket, 1);
    ARRAY_RESERVE(summary->runs, 1);
    summary->start = first_end;
    summary->end = last_end;
    summary->grain = span_grain_of((last_end - first_end) / CELLS_IN_BLOCK);
    for (const struct trace_event *span = spans; span < spans + count; span++)
        if (span->time < first_end)
            ARRAY_PUSH(summary->early, *span);
        else
            sum_span(summer, span);
    forget_block(summer);
}

bool span_summaries_make(struct span_summaries *summaries, const struct trace *trace,
                         const struct peers *peers) {
    *summaries = (struct span_summaries){.lanes = span_lanes_make(trace)};
    struct span_summer summer = {
        .peers = peers,
        .lanes = &summaries->lanes,
        .slot_numbers = allocate_zeroed(trace->contexts.count, sizeof(uint32_t)),
        .latest_runs = allocate_zeroed(summaries->lanes.count, sizeof(struct latest_run))};
    uint32_t kind = trace_find_kind(trace, KIND_WALL);
    bool made = true;
    ARRAY_EACH (block, trace->blocks) {
        if (!made || !kind || block->header.table != TABLE_EVENTS || block->header.kind != kind)
            continue;
        struct trace_event *spans = trace_block_rows(trace, block, &(struct error){0});
        made = spans;
        ARRAY_PUSH(summaries->blocks, {.block = block});
        summer.summary = &summaries->blocks.items[summaries->blocks.count - 1];
        if (spans)
            sum_block(&summer, spans, block->header.rows);
        free(spans);
    }
    free(summer.slots.items);
    free(summer.bucket_positions.items);
    free(summer.slot_numbers);
    free(summer.latest_runs);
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
