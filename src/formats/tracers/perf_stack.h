// The frames of one `perf script` sample after another, turned into stacks.
//
// Nearly all of such a file is frame lines that came before, in an order that came before. So a
// line is known by a 64-bit hash and parsed once, and a stack by a hash of its lines.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "formats/tracers/compat.h"

struct perf_line {
    struct slice text; // empty once a source line is part of it
    size_t first, end; // in `locations`
};

// Set `import` in a zeroed one.
struct perf_stack {
    struct import *import;
    bool is_java;            // for --compat; set it before the sample's first frame
    ARRAY(uint32_t) current; // the sample's lines, innermost first, as indices of `lines`

    ARRAY(struct perf_line) lines;
    location_array locations;
    struct arena texts;
    struct map line_by_hash, stack_by_hash; // each value is one too high
};

// Each adds a line as the next outer frame, or fails and does nothing. The first takes only a line
// that the second took before.
bool perf_stack_add_known(struct perf_stack *stack, struct slice line);
bool perf_stack_add(struct perf_stack *stack, struct slice line);

// Takes a line of -F srcline, which belongs to the latest frame. Fails if it is none.
bool perf_stack_add_source(struct perf_stack *stack, struct slice line);

// Returns the sample's stack on top of `root`, and starts the next one.
uint32_t perf_stack_finish(struct perf_stack *stack, uint32_t root);

void perf_stack_clear(struct perf_stack *stack);
