// Profiles of events and spans. Every kind in a file goes through here, known to wick or not.
#include "query/events.h"
#include "query/kinds.h"
#include "query/weighing.h"

struct event_weighing {
    struct profile *profile;
    const struct selection *selection;
    enum event_field field;
};

static void add_event(const struct trace_event *event, void *state) {
    const struct event_weighing *weighing = state;
    uint64_t value = event_value(event, weighing->field);
    // Time can be split at the edge of a range. Bytes and counts belong to where the span starts.
    bool starts_inside = event->time >= weighing->selection->from;
    if (weighing->profile->unit == QUANTITY_NANOSECONDS)
        value = events_prorate(weighing->selection, event, value);
    else if (!starts_inside)
        return;
    profile_add(weighing->profile,
                (struct profile_entry){event->context, event->stack, event->label, value,
                                       starts_inside ? event->count : 0, event->detail,
                                       starts_inside ? event->amount : 0});
}

bool weigh_events(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error) {
    const struct trace *trace = selection->trace;
    struct event_weighing weighing = {.profile = profile, .selection = selection};
    profile->counted = kind_counts(profile->kind);
    return events_choose_field(trace, profile->kind, query->weight, &weighing.field, &profile->unit,
                               error) &&
           events_visit(selection, trace_find_kind(trace, profile->kind), add_event, &weighing,
                        error);
}
