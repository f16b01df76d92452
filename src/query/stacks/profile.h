// What a query weighs, added up by process, stack and label: the step between a recording's events
// or memory changes and any shape.
#pragma once

#include "base/map.h"
#include "base/quantity.h"
#include "query/waits.h"

// Of waits, I/O calls and the spans of probes, whatever they are weighed by.
struct latency {
    uint64_t inside;         // the time that lies in the range
    uint64_t whole, longest; // of those that start in it, uncut; of a sum, only its mean is known
};

static inline void latency_add(struct latency *total, struct latency more) {
    total->inside = quantity_add(total->inside, more.inside);
    total->whole = quantity_add(total->whole, more.whole);
    total->longest = more.longest > total->longest ? more.longest : total->longest;
}

struct profile_entry {
    uint32_t context; // the first that was seen of its process, or of its thread and unit
    uint32_t stack;   // of code or of scopes, as the query asked
    trace_string label;
    uint64_t value, count;
    trace_string detail; // as in an event
    uint64_t amount;     // likewise; of I/O, the bytes
    uint32_t waker;      // the stack of code that ended a wait
    struct latency latency;
};

// A part of an entry's weight, with its place in time.
struct profile_step {
    uint64_t time, value, count;
    uint32_t thread, entry; // the entry's index
    size_t arrival;         // keeps the order of the file among steps of one time
};

struct profile {
    const struct trace *trace;
    ARRAY(struct profile_entry) entries;
    uint64_t total, count;
    enum quantity_unit unit; // of values
    const char *counted;     // what counts count: a plural such as "samples" or "blocks"
    const char *kind;
    const char *source; // the source that the data came from
    bool is_memory, has_scope_frames, has_latencies, is_sampled;
    bool keeps_scopes;  // they are a script's calls, so entries of different ones stay apart
    bool keeps_workers; // as in the query
    bool keeps_order;   // for a chart
    ARRAY(struct profile_step) steps; // only then; by thread and time
    struct idle_time idle;
    bool weighs_count;  // each value is its count
    uint64_t peak_time; // for the kind `peak`

    bool has_distinct_events; // each is an entry, and needs none of these maps
    struct map workers, places, labels, wakers, entry_numbers;
};

// Uses the query's kind, measure, weight and frames; the selection stands for its filter. Fails,
// saying what there is, if the recording lacks the kind. The profile must be cleared either way.
bool profile_make(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error);
void profile_clear(struct profile *profile);

// `entry.stack` is the stack of code.
void profile_add(struct profile *profile, struct profile_entry entry);
void profile_add_at(struct profile *profile, uint64_t time, struct profile_entry entry);

// Whether the recording's scopes are the calls of an interpreted script.
bool profile_has_script_calls(const struct trace *trace);
