// What a managed runtime cost the user's code, as findings that are ranked in one currency: time.
//
// Compilations, safepoints and forced collections are timed. The rest is estimated. Dispatch,
// conversions and allocation are priced per event, and together get no more than the CPU time
// sampled at their line. The pauses of collections are shared out: marking by the objects that
// survived, up to a price for each, and the rest by the bytes allocated.
#pragma once

#include "query/findings/runtime_lines.h"

struct runtime_finding {
    enum runtime_cost cost;
    const char *name; // of the cost: "dispatch", "allocation" and so on
    const char *of;   // the kind whose views show it
    struct site site; // with the value and count of the whole line, and its largest label
    uint64_t time;    // nanoseconds
    bool is_estimated;
    char *sentence;
    const struct runtime_line *line; // all else that is known of that line
};

struct runtime_findings {
    const struct trace *trace;
    bool is_julia;
    ARRAY(struct runtime_finding) rows; // costliest first; at most 100, and none below 1 ms
    struct runtime_lines lines;
};

// The findings must be cleared whether or not this fails.
bool runtime_findings_make(struct runtime_findings *findings, const struct trace *trace,
                           struct filter filter, struct error *error);
void runtime_findings_clear(struct runtime_findings *findings);
