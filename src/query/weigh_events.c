// Profiles of events and spans. Every kind in a file goes through here, known to wick or not.
#include "query/events.h"
#include "query/kinds.h"
#include "query/weighing.h"

struct event_weighing {
    struct profile *profile;
    const struct selection *selection;
    bool weighs_duration, weighs_amount;
};

static void add_event(const struct trace_event *event, void *state) {
    const struct event_weighing *weighing = state;
    uint64_t value = weighing->weighs_duration ? event->duration
                     : weighing->weighs_amount ? event->amount
                                               : event->weight;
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
    const char *name = query_kind(query);
    uint32_t kind = trace_find_kind(trace, name);
    profile->unit = kind_unit(trace, name);
    profile->counted = kind_counts(name);

    struct event_weighing weighing = {profile, selection, false, false};
    if (query->weight == WEIGHT_TIME && profile->unit != QUANTITY_NANOSECONDS) {
        if (trace->kinds.items[kind].shape != SHAPE_SPAN)
            return error_set(error, "the kind %s has no time to weigh; try --weight count", name);
        weighing.weighs_duration = true;
        profile->unit = QUANTITY_NANOSECONDS;
    }
    if (query->weight == WEIGHT_BYTES && profile->unit != QUANTITY_BYTES) {
        if (!kind_amount_is_bytes(name))
            return error_set(error, "the kind %s has no bytes to weigh; try --weight count", name);
        weighing.weighs_amount = true;
        profile->unit = QUANTITY_BYTES;
    }
    return events_visit(selection, kind, add_event, &weighing, error);
}
