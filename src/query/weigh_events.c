// Profiles of events and spans. Every kind in a file goes through here, known to wick or not.
#include "query/events.h"
#include "query/weighing.h"

struct event_weighing {
    struct profile *profile;
    const struct selection *selection;
    bool weighs_duration;
};

static void add_event(const struct trace_event *event, void *state) {
    const struct event_weighing *weighing = state;
    uint64_t value = weighing->weighs_duration ? event->duration : event->weight;
    // Time can be split at the edge of a range. Bytes and counts belong to where the span starts.
    bool starts_inside = event->time >= weighing->selection->from;
    if (weighing->profile->unit == QUANTITY_NANOSECONDS)
        value = events_prorate(weighing->selection, event, value);
    else if (!starts_inside)
        return;
    profile_add(weighing->profile,
                (struct profile_entry){event->context, event->stack, event->label, value,
                                       starts_inside ? event->count : 0});
}

static enum quantity_unit unit_of(const struct trace *trace, uint32_t kind) {
    const char *name = trace_text(trace, trace->kinds.items[kind].unit);
    if (!kind || strcmp(name, quantity_unit_name(QUANTITY_NANOSECONDS)) == 0)
        return QUANTITY_NANOSECONDS; // cpu alone may lack a row, when it has no samples
    return strcmp(name, quantity_unit_name(QUANTITY_BYTES)) == 0 ? QUANTITY_BYTES : QUANTITY_COUNT;
}

bool weigh_events(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error) {
    const struct trace *trace = selection->trace;
    const char *name = query_kind(query);
    uint32_t kind = trace_find_kind(trace, name);
    profile->unit = unit_of(trace, kind);
    profile->counted = strcmp(name, KIND_CPU) == 0 ? "samples" : "events";

    struct event_weighing weighing = {profile, selection, false};
    if (query->weight == WEIGHT_TIME && profile->unit != QUANTITY_NANOSECONDS) {
        if (trace->kinds.items[kind].shape != SHAPE_SPAN)
            return error_set(error, "the kind %s has no time to weigh; try --weight count", name);
        weighing.weighs_duration = true;
        profile->unit = QUANTITY_NANOSECONDS;
    }
    if (query->weight == WEIGHT_BYTES && profile->unit != QUANTITY_BYTES)
        return error_set(error, "the kind %s has no bytes to weigh; try --weight count", name);
    return events_visit(selection, kind, add_event, &weighing, error);
}
