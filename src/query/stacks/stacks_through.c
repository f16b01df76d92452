#include "query/stacks/stacks_through.h"

static bool location_has(const struct trace *trace, uint32_t location, frame_test *matches) {
    struct trace_frame_range range = trace->frames_of[location];
    for (uint32_t row = range.first; row < range.first + range.count; row++)
        if (matches(trace, &trace->frames.items[row]))
            return true;
    return false;
}

bool *stacks_through(const struct trace *trace, frame_test *matches) {
    bool *by_location = allocate_zeroed(trace->locations.count, sizeof *by_location);
    bool *by_stack = allocate_zeroed(trace->stacks.count, sizeof *by_stack);
    for (uint32_t location = 1; location < trace->locations.count; location++)
        by_location[location] = location_has(trace, location, matches);
    for (size_t stack = 1; stack < trace->stacks.count; stack++) {
        const struct trace_stack *row = &trace->stacks.items[stack];
        by_stack[stack] = by_stack[row->parent] || by_location[row->location];
    }
    free(by_location);
    return by_stack;
}
