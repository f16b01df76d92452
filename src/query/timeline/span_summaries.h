// What each block of wall time adds up to, so that a query decodes only the blocks at the edges of
// its range. Private to this layer.
#pragma once

#include "query/events.h"
#include "query/peers.h"
#include "query/timeline/span_lanes.h"

struct span_sum {
    uint32_t context;
    uint64_t count, duration;
};

// A span is written when it ends. The few that began before a block's first end are kept whole, or
// they would make it overlap every range that they cross. The rest are its core.
struct span_summary {
    const struct trace_block *block;
    uint64_t start, end; // of the core
    ARRAY(struct trace_event) early;

    ARRAY(struct span_sum) by_context;
    ARRAY(struct span_sum) by_bucket; // of a histogram, and by peer; of whole scopes, pieces joined
    span_run_array runs;              // none spans the work of two contexts that are not peers
    unsigned grain;
};

struct span_summaries {
    struct span_lanes lanes;
    ARRAY(struct span_summary) blocks;
};

// Fails on a malformed block. They must be cleared either way.
bool span_summaries_make(struct span_summaries *summaries, const struct trace *trace,
                         const struct peers *peers);
void span_summaries_clear(struct span_summaries *summaries);

// Returns whether it has taken the summary in place of the spans of the core.
typedef bool span_summary_visitor(const struct span_summary *summary, void *state);

// Like events_visit for wall time, but where summaries are kept it offers each before decoding.
bool span_summaries_visit(const struct selection *selection, span_summary_visitor *offer,
                          event_visitor *visit, void *state, struct error *error);

static inline bool span_summary_is_inside(const struct span_summary *summary,
                                          const struct selection *selection) {
    return summary->start >= selection->from && summary->end < selection->to;
}
