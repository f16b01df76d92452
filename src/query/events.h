// Visits the events of one kind that a selection holds, decoding only the blocks in its range.
#pragma once

#include "query/selection.h"

typedef void event_visitor(const struct trace_event *event, void *state);

// `kind` is a row of the trace's kinds; zero has no events. A span is visited if any of it is in
// the range. Regions, whose label is their category, are the only events that a category filters.
bool events_visit(const struct selection *selection, uint32_t kind, event_visitor *visit,
                  void *state, struct error *error);

// The part of `amount` that is in the range, if it is spread evenly over the event's duration.
uint64_t events_prorate(const struct selection *selection, const struct trace_event *event,
                        uint64_t amount);
