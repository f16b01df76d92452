// Runs a program and records it: this layer's face to the commands.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "record/function_rules.h"
#include "wire/wire.h"

#include <stdint.h>

enum record_source {
    SOURCE_CPU = WIRE_CPU,
    SOURCE_HEAP = WIRE_HEAP,
    SOURCE_SCOPES = WIRE_SCOPES,
    // These have data only if a runtime reports it.
    SOURCE_GC = WIRE_GC,
    SOURCE_DISPATCH = WIRE_DISPATCH,
    SOURCE_OBJECTS = WIRE_OBJECTS,
    SOURCE_COMPILE = WIRE_COMPILE,
    SOURCE_CALLS = WIRE_CALLS,
};

// Indexed by the position of the source's bit, and ended by NULL.
extern const char *const record_source_names[];

enum record_sampler {
    SAMPLER_AUTO, // perf where it is allowed, else the agent
    SAMPLER_PERF,
    SAMPLER_AGENT,
};

struct record_options {
    char **command;
    const char *output;
    unsigned sources;
    unsigned required_sources; // asked for by name: if one is unavailable, nothing is started
    function_rules functions;  // to be scopes and units
    enum record_sampler sampler;
    uint64_t frequency;
    uint64_t delay, duration, max_size; // zero for none
    bool debuginfod;
    bool internals;                // walk the stacks inside a runtime's compiler too
    void (*say)(const char *line); // for what the user should know
};

struct record_result {
    bool has_run;
    int exit_status; // 128 + N for signal N; 126 or 127 if the command could not be run
    uint64_t size, processes, samples, allocations, compilations, region_allocations, misuses;
};

// Fails if the program could not be started, which leaves an earlier file of that name alone, or if
// the file could not be written to its end. Signals that end a program stay blocked afterwards.
bool record_run(const struct record_options *options, struct record_result *result,
                struct error *error);
