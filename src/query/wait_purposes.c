#include "query/wait_purposes.h"

#include "base/text.h"

#include <fnmatch.h>

enum {
    DEEPEST_WAIT = 40 // locations from the kernel's scheduler out to the call that waits
};

struct named_purpose {
    const char *glob;
    enum wait_purpose purpose;
};

static const struct named_purpose functions[] = {
    {"*pthread_cond_*wait*", PURPOSE_WORK},
    {"*sem_wait*", PURPOSE_WORK},
    {"*sem_timedwait*", PURPOSE_WORK},
    {"*sem_clockwait*", PURPOSE_WORK},
    {"*std::condition_variable::wait*", PURPOSE_WORK},
    {"std::*::Condvar::wait*", PURPOSE_WORK},
    {"std::thread::park*", PURPOSE_WORK},
    {"gomp_barrier_wait*", PURPOSE_WORK},
    {"__kmp_fork_barrier*", PURPOSE_WORK},
    {"runtime.notesleep", PURPOSE_WORK},
    {"*pthread_join", PURPOSE_END},
    {"*pthread_*join_*", PURPOSE_END},
    {"std::thread::join*", PURPOSE_END},
    {"ObjectMonitor::enter*", PURPOSE_HINDRANCE},
    {"JVM_Sleep*", PURPOSE_SLEEP},
    {NULL, PURPOSE_OTHER},
};

// A thread that is kept from running, or faults, inside one of those functions is not idle.
static const struct named_purpose labels[] = {
    {"poll", PURPOSE_WORK},           {"accept", PURPOSE_WORK},
    {"signal", PURPOSE_WORK},         {"child", PURPOSE_END},
    {"sleep", PURPOSE_REST},          {"read", PURPOSE_REST},
    {"preempted", PURPOSE_HINDRANCE}, {"page fault", PURPOSE_HINDRANCE},
    {"stopped", PURPOSE_HINDRANCE},   {NULL, PURPOSE_OTHER},
};

static enum wait_purpose look_up(const struct named_purpose *row, const char *name) {
    while (row->glob && fnmatch(row->glob, name, 0) != 0)
        row++;
    return row->purpose;
}

static enum wait_purpose stronger(enum wait_purpose left, enum wait_purpose right) {
    return left > right ? left : right;
}

static enum wait_purpose of_location(struct wait_purposes *purposes, uint32_t location) {
    const struct trace *trace = purposes->trace;
    if (!purposes->by_location[location]) {
        struct trace_frame_range range = trace->frames_of[location];
        enum wait_purpose purpose = PURPOSE_OTHER;
        for (uint32_t row = range.first; row < range.first + range.count; row++) {
            const struct trace_frame *frame = &trace->frames.items[row];
            if (frame->type == FRAME_NATIVE || frame->type == FRAME_INLINED)
                purpose = stronger(purpose, look_up(functions, trace_text(trace, frame->function)));
        }
        purposes->by_location[location] = (uint8_t)(1 + purpose);
    }
    return purposes->by_location[location] - 1;
}

// The function that takes it has no name in a distribution's build. Python's other locks are
// semaphores.
static bool is_python_gil(const struct trace *trace, uint32_t stack) {
    static const char *const pythons[] = {"python3*", "libpython3*", NULL};
    const struct trace_stack *node = &trace->stacks.items[stack];
    const struct trace_frame *frame = &trace->frames.items[trace->frames_of[node->location].first];
    uint32_t caller = trace->locations.items[trace->stacks.items[node->parent].location].module;
    return strstr(trace_text(trace, frame->function), "pthread_cond_timedwait") &&
           text_matches_any(basename(trace_text(trace, trace->modules.items[caller].path)),
                            pythons);
}

static enum wait_purpose of_stack(struct wait_purposes *purposes, uint32_t leaf) {
    const struct trace_stack *stacks = purposes->trace->stacks.items;
    if (!purposes->by_stack[leaf]) {
        enum wait_purpose purpose = PURPOSE_OTHER;
        uint32_t stack = leaf;
        for (unsigned depth = 0; stack && depth < DEEPEST_WAIT; depth++) {
            purpose = stronger(purpose, of_location(purposes, stacks[stack].location));
            if (purpose == PURPOSE_WORK && is_python_gil(purposes->trace, stack))
                purpose = PURPOSE_HINDRANCE;
            stack = stacks[stack].parent;
        }
        purposes->by_stack[leaf] = (uint8_t)(1 + purpose);
    }
    return purposes->by_stack[leaf] - 1;
}

enum wait_purpose wait_purpose_of(struct wait_purposes *purposes, const struct trace_event *wait) {
    uint8_t *known = &purposes->by_label[wait->label];
    if (!*known)
        *known = (uint8_t)(1 + look_up(labels, trace_text(purposes->trace, wait->label)));
    enum wait_purpose purpose = stronger(*known - 1, of_stack(purposes, wait->stack));
    return purpose == PURPOSE_SLEEP ? PURPOSE_REST : purpose;
}

struct wait_purposes wait_purposes_make(const struct trace *trace) {
    return (struct wait_purposes){trace, allocate_zeroed(trace->locations.count, 1),
                                  allocate_zeroed(trace->stacks.count, 1),
                                  allocate_zeroed(trace->strings.count, 1)};
}

void wait_purposes_clear(struct wait_purposes *purposes) {
    free(purposes->by_location);
    free(purposes->by_stack);
    free(purposes->by_label);
    *purposes = (struct wait_purposes){0};
}
