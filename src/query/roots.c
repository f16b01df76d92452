#include "query/roots.h"

#include "base/map.h"
#include "base/order.h"
#include "query/events.h"
#include "query/kinds.h"

struct root_count {
    const struct trace *trace;
    struct roots *roots;
    uint32_t *outermost; // location, by stack
    struct map by_name;  // one more than the index among the programs
    ARRAY(struct rooted_time) programs;
};

static struct rooted_time *program_of(struct root_count *count, uint32_t context) {
    const struct trace *trace = count->trace;
    trace_string name = trace->processes.items[context_process(trace, context)].name;
    if (!map_get(&count->by_name, name + 1ULL)) {
        ARRAY_PUSH(count->programs, {.program = trace_text(trace, name)});
        map_put(&count->by_name, name + 1ULL, count->programs.count);
    }
    return &count->programs.items[map_get(&count->by_name, name + 1ULL) - 1];
}

static void add_time(struct rooted_time *sum, struct rooted_time part) {
    sum->time = quantity_add(sum->time, part.time);
    sum->rooted = quantity_add(sum->rooted, part.rooted);
    sum->stackless = quantity_add(sum->stackless, part.stackless);
}

static void count_sample(const struct trace_event *event, void *state) {
    struct root_count *count = state;
    struct roots *roots = count->roots;
    const struct trace *trace = count->trace;
    const struct trace_frame *frame =
        &trace->frames.items[trace->frames_of[count->outermost[event->stack]].first];
    const char *name = trace_text(trace, frame->function);
    bool is_code = frame->type != FRAME_MARKER;
    if (is_code || strcmp(name, MARKER_TRUNCATED) == 0 || strcmp(name, MARKER_UNKNOWN) == 0)
        roots->unwound_samples = quantity_add(roots->unwound_samples, event->count);
    if (is_code)
        roots->rooted_samples = quantity_add(roots->rooted_samples, event->count);
    struct rooted_time part = {.time = event->weight};
    if (is_code || strcmp(name, MARKER_STARTUP) == 0)
        part.rooted = part.time;
    else if (strcmp(name, MARKER_KERNEL) == 0 || strcmp(name, MARKER_NOT_SAMPLED) == 0)
        part.stackless = part.time;
    add_time(&roots->all, part);
    add_time(program_of(count, event->context), part);
}

static int compare_shortfalls(const void *left_program, const void *right_program) {
    const struct rooted_time *left = left_program, *right = right_program;
    if (left->time - left->rooted != right->time - right->rooted)
        return ORDER_OF(right->time - right->rooted, left->time - left->rooted);
    return strcmp(left->program, right->program);
}

bool roots_count(struct roots *roots, const struct selection *selection, struct error *error) {
    const struct trace *trace = selection->trace;
    struct root_count count = {.trace = trace, .roots = roots};
    *roots = (struct roots){0};
    count.outermost = allocate_zeroed(trace->stacks.count, sizeof *count.outermost);
    for (size_t row = 1; row < trace->stacks.count; row++) {
        const struct trace_stack *stack = &trace->stacks.items[row];
        count.outermost[row] = stack->parent ? count.outermost[stack->parent] : stack->location;
    }
    bool counted =
        events_visit(selection, trace_find_kind(trace, KIND_CPU), count_sample, &count, error);
    ARRAY_EACH (program, count.programs)
        if ((double)program->rooted * 100 < (double)program->time * ROOTS_GOOD_PERCENT)
            ARRAY_PUSH(roots->poor_programs, *program);
    ARRAY_SORT(roots->poor_programs, compare_shortfalls);
    free(count.outermost);
    free(count.programs.items);
    map_clear(&count.by_name);
    return counted;
}
