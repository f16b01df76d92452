// The answers that most people come for, from several queries over one selection.
#pragma once

#include "query/sites.h"
#include "query/units.h"

// A module whose missing names hide a part of the findings.
struct unnamed_module {
    const struct trace_module *module;
    const char *kind;     // the first of cpu, peak and live of which it hides a notable share
    uint64_t part, whole; // that share
};

struct findings {
    const struct trace *trace;
    bool has_cpu, has_memory; // whether they were recorded
    enum trace_measure measure;
    struct sites cpu, peak, live;
    uint64_t peak_time;
    bool live_is_never_freed; // else it is what is live at `end`
    uint64_t end;             // of the range
    struct units units;
    ARRAY(struct unnamed_module) unnamed; // largest share first
    uint64_t unsampled_cpu_time; // what the kernel counted beyond the samples, if that is much
};

// Uses the query's measure and frames; the selection stands for its filter. The findings must be
// cleared whether or not this fails.
bool findings_make(struct findings *findings, const struct selection *selection,
                   const struct query *query, struct error *error);
void findings_clear(struct findings *findings);
