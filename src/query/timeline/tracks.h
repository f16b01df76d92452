// What each thread did and how the counters moved, at the resolution of a picture.
#pragma once

#include "query/timeline/event_lanes.h"
#include "query/timeline/levels.h"

enum span_type {
    SPAN_SCOPE,
    SPAN_UNIT,
    SPAN_COLLECTION, // or a phase of one
};

// One span, or several neighbours that are each narrower than a column, named after the longest.
struct track_span {
    uint64_t start, end;
    trace_string name;
    uint32_t depth, count;
    uint32_t unit; // of a SPAN_UNIT, else zero
    enum span_type type;
};

struct thread_track {
    const struct trace_thread *thread;
    uint64_t *cpu;                  // sampled nanoseconds by column; NULL if it never has a sample
    uint32_t depth_count;           // over the whole recording
    ARRAY(struct track_span) spans; // by depth, then start
};

struct tracks {
    struct columns columns;
    ARRAY(struct thread_track) threads; // in the recording's order, but idle workers last
    bool counts_samples;                // they are not of CPU time, so `cpu` has their number
    size_t thread_count;                // before the limit
    struct event_lanes lanes;           // of all threads; only those of `threads` have spans
    struct levels counters;
};

// Has the selected threads that have samples, spans or lanes at any time; if they are more than
// `limit`, those that have most. The tracks must be cleared whether or not this fails.
bool tracks_make(struct tracks *tracks, const struct selection *selection, size_t columns,
                 size_t limit, struct error *error);
void tracks_clear(struct tracks *tracks);
