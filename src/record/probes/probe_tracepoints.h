// Listens to the one or two tracepoints of a tracepoint: probe, and turns their hits into its own.
#pragma once

#include "record/probes/probe.h"

struct probe_tracepoint {
    struct hit_listener listener;
    struct probe *probe;
    enum probe_side side;
    size_t field_count;
    struct tep_format_field *fields[PROBE_MOST_ARGUMENTS];
    struct tep_format_field *target; // the thread that also gets each hit, if there is one
    struct map echoes;               // the threads whose next hit is that copy
};

// It starts zeroed, stays in place until perf_close, and is cleared either way.
bool probe_tracepoint_open(struct probe_tracepoint *tracepoint, struct probe *probe,
                           enum probe_side side, struct error *error);
void probe_tracepoint_clear(struct probe_tracepoint *tracepoint);
