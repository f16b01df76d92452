// Visits the events of one kind that a selection holds, decoding only the blocks in its range.
#pragma once

#include "base/quantity.h"
#include "query/selection.h"

typedef void event_visitor(const struct trace_event *event, void *state);

// `kind` is a row of the trace's kinds; zero has no events. A span is visited if any of it is in
// the range. Regions, whose label is their category, are the only events that a category filters.
// A conversion inside another is left out.
bool events_visit(const struct selection *selection, uint32_t kind, event_visitor *visit,
                  void *state, struct error *error);

// The same, whatever the selection's range.
bool events_visit_always(const struct selection *selection, uint32_t kind, event_visitor *visit,
                         void *state, struct error *error);

// By its context and time.
static inline bool event_is_selected(const struct selection *selection,
                                     const struct trace_event *event) {
    return selection->contexts[event->context] && event->time < selection->to &&
           (event->time >= selection->from || event->duration > selection->from - event->time);
}

// The part of `amount` that is in the range, if it is spread evenly over the event's duration.
uint64_t events_prorate(const struct selection *selection, const struct trace_event *event,
                        uint64_t amount);

enum event_field {
    EVENT_WEIGHT,
    EVENT_DURATION,
    EVENT_AMOUNT,
};

// Which number of a kind's events has the time or bytes that `weight` asks for, and in what unit.
// Fails if none has.
bool events_choose_field(const struct trace *trace, const char *kind, enum query_weight weight,
                         enum event_field *field, enum quantity_unit *unit, struct error *error);

static inline uint64_t event_value(const struct trace_event *event, enum event_field field) {
    if (field == EVENT_WEIGHT)
        return event->weight;
    return field == EVENT_DURATION ? event->duration : event->amount;
}
