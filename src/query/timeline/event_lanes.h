// A thread's waits, I/O calls and probe hits, in one lane for each kind, at the resolution of a
// picture.
#pragma once

#include "query/timeline/columns.h"

// One row of the file, or all those that are narrower than a column and start in the same one,
// named after the longest.
struct lane_span {
    uint64_t start, end;
    uint64_t time; // less than its length, where it stands for several with gaps between them
    uint64_t count, bytes, longest;
    trace_string label, detail;
    bool is_idle;
};

struct event_lane {
    const char *kind;
    uint32_t thread;
    bool has_idle;                 // at any time
    ARRAY(struct lane_span) spans; // in the file's order
};

struct event_lanes {
    ARRAY(struct event_lane) rows; // that have a span at any time; by thread, then kind
};

// Makes the lanes of the selected threads, without spans. They must be cleared either way.
bool event_lanes_make(struct event_lanes *lanes, const struct selection *selection,
                      struct error *error);

// Adds the spans in the range to the lanes whose thread `is_shown`.
bool event_lanes_fill(struct event_lanes *lanes, const struct selection *selection,
                      const struct columns *columns, const bool *is_shown, struct error *error);

void event_lanes_clear(struct event_lanes *lanes);
