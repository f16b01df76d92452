#include "query/conversions.h"

#include "base/text.h"

static bool is_in_convert(const struct trace *trace, uint32_t location) {
    struct trace_frame_range range = trace->frames_of[location];
    for (uint32_t row = range.first; row < range.first + range.count; row++) {
        const struct trace_frame *frame = &trace->frames.items[row];
        const char *function = trace_text(trace, frame->function);
        const char *suffix = strrchr(trace_text(trace, frame->file), '.');
        if (suffix && strcmp(suffix, ".jl") == 0 &&
            (strcmp(function, "convert") == 0 || text_starts_with(function, "convert(")))
            return true;
    }
    return false;
}

bool *conversions_find_nested(const struct trace *trace) {
    bool *by_location = allocate_zeroed(trace->locations.count, sizeof *by_location);
    bool *by_stack = allocate_zeroed(trace->stacks.count, sizeof *by_stack);
    for (uint32_t location = 1; location < trace->locations.count; location++)
        by_location[location] = is_in_convert(trace, location);
    for (size_t stack = 1; stack < trace->stacks.count; stack++) {
        const struct trace_stack *row = &trace->stacks.items[stack];
        by_stack[stack] = by_stack[row->parent] || by_location[row->location];
    }
    free(by_location);
    return by_stack;
}
