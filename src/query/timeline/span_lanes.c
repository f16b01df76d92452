#include "query/timeline/span_lanes.h"

// An imported stack may start with the name of its process or thread, which is no span.
static bool has_spans(const struct trace *trace, const struct trace_context *context) {
    uint32_t location = trace->stacks.items[context->scope].location;
    return context->parent &&
           trace->frames.items[trace->frames_of[location].first].type != FRAME_PROCESS;
}

struct span_lanes span_lanes_make(const struct trace *trace) {
    uint32_t *depths = allocate_zeroed(trace->contexts.count, sizeof *depths);
    uint32_t *starts = allocate_zeroed(trace->threads.count + 1, sizeof *starts);
    const struct trace_context *contexts = trace->contexts.items;
    for (size_t row = 1; row < trace->contexts.count; row++) {
        const struct trace_context *context = &contexts[row];
        // Counting only a thread's own contexts keeps the lanes fewer than the contexts.
        bool is_nested = contexts[context->parent].thread == context->thread;
        depths[row] = has_spans(trace, context) ? (is_nested ? depths[context->parent] : 0) + 1 : 0;
        if (depths[row] > starts[context->thread + 1])
            starts[context->thread + 1] = depths[row];
    }
    starts[0] = 1;
    for (size_t thread = 0; thread < trace->threads.count; thread++)
        starts[thread + 1] += starts[thread];
    for (size_t row = 1; row < trace->contexts.count; row++)
        if (depths[row])
            depths[row] += starts[contexts[row].thread] - 1;
    return (struct span_lanes){depths, starts, starts[trace->threads.count]};
}

void span_lanes_clear(struct span_lanes *lanes) {
    free(lanes->of_context);
    free(lanes->thread_starts);
    *lanes = (struct span_lanes){0};
}
