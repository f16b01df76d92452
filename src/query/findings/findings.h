// The answers that most people come for, from several queries over one selection.
#pragma once

#include "query/annotation/annotations.h"
#include "query/findings/counters.h"
#include "query/findings/phases.h"
#include "query/findings/region_excess.h"
#include "query/findings/runtime_findings.h"
#include "query/findings/system_findings.h"
#include "query/memory/series.h"

// A module whose missing names hide a part of the findings.
struct unnamed_module {
    const struct trace_module *module;
    const char *kind;     // the first of cpu, peak and live of which it hides a notable share
    uint64_t part, whole; // that share
};

struct peak_finding {
    struct sites sites;
    uint64_t time;
    enum trace_measure measure;
};

struct findings {
    const struct trace *trace;
    bool has_cpu, has_memory, has_scopes; // whether they were recorded
    enum trace_account account;           // of `peak`, `live` and `series`
    enum trace_measure measure;
    struct sites cpu, live, regions;
    ARRAY(struct sites) imported; // each kind of samples in another tool's file, its own kind first
    struct peak_finding peak;
    struct peak_finding process_peak; // the heap's, when `peak` is of regions; else it has no rows
    bool live_is_never_freed;         // else it is what is live at `end`
    uint64_t end;                     // of the range
    struct series series;             // without buckets unless they were asked for
    struct phases phases;
    struct counters counters;
    struct units units, slowest;
    const struct unit_row *chosen; // the filter's unit, if it has one that is in the range
    struct region_excess excess;
    struct runtime_findings runtime;
    struct system_findings system;
    struct annotations counted;
    ARRAY(struct unnamed_module) unnamed; // largest share first
    uint64_t unsampled_cpu_time; // what the kernel counted beyond the samples, if that is much
};

// How much a view has room for.
struct findings_room {
    size_t phases, buckets;
};

// `selection` is that of the query's filter; the query's kind and weight are not used. The findings
// must be cleared whether or not this fails.
bool findings_make(struct findings *findings, const struct selection *selection,
                   const struct query *query, struct findings_room room, struct error *error);
void findings_clear(struct findings *findings);
