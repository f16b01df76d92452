// The key of one entry in a DTrace aggregation or a bpftrace map: plain values and stacks, in any
// order. The values, such as a program's name, become the outermost frames. The stacks follow, user
// code before the kernel, and otherwise the last printed first.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "formats/importer.h"

struct keyed_part {
    size_t first, end; // in `frames`
    bool is_kernel;
};

// Set `import` in a zeroed one.
struct keyed_stack {
    struct import *import;
    uint32_t root;                     // the values so far
    ARRAY(struct import_frame) frames; // as printed, so innermost first
    ARRAY(struct keyed_part) parts;
    struct arena texts;
};

// Each copies its texts. An empty value is left out.
void keyed_stack_add_value(struct keyed_stack *key, struct slice value);
void keyed_stack_add_frame(struct keyed_stack *key, struct import_frame frame);

// Makes one stack of the frames that were added since the last, if there are any. It is the
// kernel's if its outermost frame is.
void keyed_stack_end_part(struct keyed_stack *key);

// Returns the whole stack, which is never the empty one, and clears the key.
uint32_t keyed_stack_finish(struct keyed_stack *key);

void keyed_stack_clear(struct keyed_stack *key);

// For a file in which the value of a stack is a histogram.
#define KEYED_HISTOGRAM_NOTE \
    "a stack with a histogram weighs its number of events, not their values"
