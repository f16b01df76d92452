// The findings beside CPU time and memory: waits, I/O, faults, cross calls, counters and probes.
#pragma once

#include "query/findings/thread_times.h"
#include "query/stacks/sites.h"

struct kind_finding {
    struct sites sites; // of I/O by its time, since an fsync moves no bytes
    bool is_sampled;
};

struct wait_total {
    const char *label;
    uint64_t time;
};

struct system_findings {
    bool has_waits; // whether they were recorded
    struct kind_finding waits;
    ARRAY(struct wait_total) wait_totals; // largest first
    struct idle_time idle;                // passive waits too
    struct thread_times threads;
    ARRAY(struct kind_finding) others; // each that was recorded, even if nothing happened
};

// They must be cleared whether or not this fails.
bool system_findings_make(struct system_findings *findings, const struct selection *selection,
                          enum query_frames frames, struct error *error);
void system_findings_clear(struct system_findings *findings);
