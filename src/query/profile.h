// What a query weighs, added up by process, stack and label: the step between a recording's events
// or memory changes and any shape.
#pragma once

#include "base/map.h"
#include "base/quantity.h"
#include "query/selection.h"

struct profile_entry {
    uint32_t context; // the first that was seen of its process
    uint32_t stack;   // of code or of scopes, as the query asked
    trace_string label;
    uint64_t value, count;
    trace_string detail; // as in an event
    uint64_t amount;
};

struct profile {
    const struct trace *trace;
    ARRAY(struct profile_entry) entries;
    uint64_t total, count;
    enum quantity_unit unit; // of values
    const char *counted;     // what counts count: a plural such as "samples" or "blocks"
    const char *kind;
    const char *source; // the source that the data came from
    bool is_memory, has_scope_frames;
    bool weighs_count;  // each value is its count
    uint64_t peak_time; // for the kind `peak`

    struct map places, labels, entry_numbers;
};

// Uses the query's kind, measure, weight and frames; the selection stands for its filter. Fails,
// saying what there is, if the recording lacks the kind. The profile must be cleared either way.
bool profile_make(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error);
void profile_clear(struct profile *profile);

// `entry.stack` is the stack of code.
void profile_add(struct profile *profile, struct profile_entry entry);
