// The kinds that can be asked of a recording, and the sources that they come from.
#pragma once

#include "base/quantity.h"
#include "query/selection.h"

// Whether it is alloc, peak or live, which are made from memory changes and not from events.
bool kind_is_memory(const char *kind);

// Whether queries give the name a meaning that another tool's samples in this unit do not have.
bool kind_is_reserved(const char *kind, enum quantity_unit unit);

// The name under which the trace has what was asked for. NULL asks for an imported file's own kind,
// and stays NULL for a recording.
const char *kind_resolve(const struct trace *trace, const char *kind);

bool kind_is_io(const char *kind);
bool kind_is_probe(const char *kind);

// Whether it is I/O, faults, cross calls, a perf counter or a probe, which are recorded on request.
bool kind_is_of_system(const char *kind);

// Whether each of its spans is one wait, call or pair of probes, whose length is of interest.
bool kind_has_latencies(const struct trace *trace, const char *kind);

// Whether a note of the recorder says that the kind, exact as a rule, was sampled in the selection.
bool kind_is_sampled(const struct selection *selection, const char *kind);

const char *kind_source(const char *kind);

// What its counts count, in a plural that ends in "s".
const char *kind_counts(const char *kind);

enum quantity_unit kind_unit(const struct trace *trace, const char *kind);

// Whether its events have bytes as their second number: those freed, or those converted into.
bool kind_amount_is_bytes(const char *kind);

// Whether the recording can answer for the kind, if only with "nothing happened".
bool kind_is_recorded(const struct trace *trace, const char *kind);

// The same, with an error that says why not and what there is.
bool kind_check(const struct trace *trace, const char *kind, struct error *error);

// Fails if a category is given, and the kind has none.
bool kind_check_category(const char *kind, const char *category, struct error *error);

// Calls `visit` with the name of each kind that the recording can answer for.
void kinds_visit(const struct trace *trace, void (*visit)(const char *kind, void *state),
                 void *state);

// The same names, in an array whose items the caller frees.
text_array kinds_list(const struct trace *trace);
