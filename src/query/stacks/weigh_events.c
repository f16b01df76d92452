// Profiles of events and spans. Every kind in a file goes through here, known to wick or not.
#include "query/kinds.h"
#include "query/stacks/weighing.h"
#include "query/waits.h"

struct event_weighing {
    struct profile *profile;
    const struct selection *selection;
    enum event_field field;
};

// Time can be split at the edge of a range. Bytes and counts belong to where the span starts.
static struct profile_entry entry_of(const struct event_weighing *weighing,
                                     const struct trace_event *event) {
    struct profile_entry entry = {event->context, event->stack, event->label,
                                  .detail = event->detail};
    if (event->time >= weighing->selection->from) {
        entry.value = event_value(event, weighing->field);
        entry.count = event->count;
        entry.amount = event->amount;
    }
    if (weighing->profile->unit == QUANTITY_NANOSECONDS)
        entry.value =
            events_prorate(weighing->selection, event, event_value(event, weighing->field));
    return entry;
}

static void add_event(const struct trace_event *event, void *state) {
    const struct event_weighing *weighing = state;
    profile_add_at(weighing->profile, event->time, entry_of(weighing, event));
}

// `time` is the whole span's.
static void add_timed(const struct event_weighing *weighing, const struct trace_event *span,
                      struct profile_entry entry, uint64_t time) {
    entry.latency.inside = events_prorate(weighing->selection, span, time);
    if (entry.count) {
        entry.latency.whole = time;
        entry.latency.longest = time / entry.count;
    }
    profile_add_at(weighing->profile, span->time, entry);
}

static void add_call(const struct trace_event *call, void *weighing) {
    struct profile_entry entry = entry_of(weighing, call);
    entry.amount = entry.count ? call->weight : 0;
    add_timed(weighing, call, entry, call->duration);
}

static void add_probe_span(const struct trace_event *span, void *weighing) {
    add_timed(weighing, span, entry_of(weighing, span), span->weight);
}

static void add_wait(const struct trace_event *wait, void *weighing) {
    struct profile_entry entry = entry_of(weighing, wait);
    entry.amount = 0;
    entry.waker = (uint32_t)wait->amount;
    add_timed(weighing, wait, entry, wait->weight);
}

bool weigh_events(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error) {
    const struct trace *trace = selection->trace;
    const char *kind = profile->kind;
    struct event_weighing weighing = {.profile = profile, .selection = selection};
    profile->counted = trace_is_imported(trace) ? "samples" : kind_counts(kind);
    if (!events_choose_field(trace, kind, query->weight, &weighing.field, &profile->unit, error))
        return false;
    profile->has_latencies = kind_has_latencies(trace, kind);
    if (strcmp(kind, KIND_OFF_CPU) == 0)
        return waits_visit_shown(selection, add_wait, &weighing, &profile->idle, error);
    event_visitor *add = profile->has_latencies ? add_probe_span : add_event;
    return events_visit(selection, trace_find_kind(trace, kind), kind_is_io(kind) ? add_call : add,
                        &weighing, error);
}
