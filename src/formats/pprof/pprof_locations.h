// A trace's stacks as pprof's locations, functions and mappings. Each is written once, and only if
// it is used. The functions that add a location return its id.
#pragma once

#include "formats/pprof/pprof_stream.h"
#include "trace/reader.h"

struct pprof_locations;

struct pprof_locations *pprof_locations_open(const struct trace *trace,
                                             struct pprof_stream *stream);

// Writes the mappings, and frees the rest.
void pprof_locations_close(struct pprof_locations *writer);

// The innermost location of a stack. Moves `stack` on to its caller.
uint64_t pprof_locations_add(struct pprof_locations *writer, uint32_t *stack);

// The root of a recorded stack, as in a flame graph.
uint64_t pprof_locations_add_process(struct pprof_locations *writer, trace_string name);
