// Records a program, which it starts or attaches to: this layer's face to the commands.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "record/agent/function_rules.h"
#include "record/embed_sources.h"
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
    SOURCE_INSTRUCTIONS = WIRE_INSTRUCTIONS, // comes with --instructions
    // These need no agent: see watchers.h.
    SOURCE_OFF_CPU = 1 << 8,
    SOURCE_IO = 1 << 9,
    SOURCE_FAULTS = 1 << 10,
    SOURCE_CROSS_CALLS = 1 << 11,
    SOURCE_EVENTS = 1 << 12, // these two come with --event and --probe
    SOURCE_PROBES = 1 << 13,
    WATCHED_SOURCES = SOURCE_OFF_CPU | SOURCE_IO | SOURCE_FAULTS | SOURCE_CROSS_CALLS |
                      SOURCE_EVENTS | SOURCE_PROBES,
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
    function_rules counted;    // whose instructions are counted
    text_array events, probes;
    uint64_t pid;         // to attach to, in place of a command
    uint64_t buffer_size; // of each of perf's rings, a power of two; zero to let each source choose
    enum record_sampler sampler;
    uint64_t frequency;
    uint64_t delay, duration, max_size; // zero for none
    bool debuginfod;
    bool embeds_sources; // then `output` is a regular file
    bool keeps_runtime_options;
    bool internals;                // walk the stacks inside a runtime's compiler too
    void (*say)(const char *line); // for what the user should know
};

struct record_result {
    bool has_run;
    int exit_status; // 128 + N for signal N; 126 or 127 if the command could not be run
    uint64_t size, processes, samples, allocations, compilations, region_allocations, misuses;
    struct embedding embedding;
};

// Fails if the program could not be started, which leaves an earlier file of that name alone, or if
// the file could not be written to its end. Signals that end a program stay blocked afterwards.
bool record_run(const struct record_options *options, struct record_result *result,
                struct error *error);
