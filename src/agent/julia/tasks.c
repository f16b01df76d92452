#include "agent/julia/tasks.h"

#include "agent/channel.h"
#include "agent/julia/convert_bytes.h"
#include "agent/julia/library.h"
#include "agent/runtime_spans.h"
#include "agent/state.h"

enum {
    MAX_CALLS = 32,
    FIRST_VERSION_WITH_TASK_ARGUMENT = 11,
};

// Not on the task's stack, which has been overwritten by the time that a catch is heard of.
static _Thread_local struct open_calls {
    size_t count;
    struct julia_compiler_call items[MAX_CALLS];
} open_calls;

static void (*switch_context)(julia_value task);
static void (*restore_handler)(const void *first, const void *second);

struct julia_compiler_call *julia_tasks_open_call(const void *frame) {
    julia_tasks_close_calls(frame);
    if (open_calls.count == MAX_CALLS) {
        CHANNEL_NOTE_ONCE(WIRE_COMPILE, "compilations nest too deeply to follow: the innermost "
                                        "are not listed, and count in the one around them");
        return NULL;
    }
    open_calls.items[open_calls.count] = (struct julia_compiler_call){.frame = frame};
    return &open_calls.items[open_calls.count++];
}

struct julia_compiler_call *julia_tasks_caller(struct julia_compiler_call *call) {
    return call == open_calls.items ? NULL : call - 1;
}

__attribute__((noinline)) void julia_tasks_close_calls(const void *frame) {
    while (open_calls.count &&
           (uintptr_t)open_calls.items[open_calls.count - 1].frame <= (uintptr_t)frame) {
        const struct julia_compiler_call *call = &open_calls.items[--open_calls.count];
        if (call->has_phase)
            phase_end(WIRE_COMPILE);
        if (call->has_unit)
            compilation_end();
    }
}

// Every catch comes here, with a handler that lies in the frame of the function that catches.
HOOK static void hook_restore_handler(const void *first, const void *second) {
    if (open_calls.count)
        julia_tasks_close_calls(julia.minor_version < FIRST_VERSION_WITH_TASK_ARGUMENT ? first
                                                                                       : second);
    restore_handler(first, second);
}

struct parked_task {
    struct open_calls calls;
    struct suspended_compilations compilations;
    bool has_bytes;
    struct task_bytes bytes;
};

// These two are not inlined, so that each finds the variables of the thread that it runs on.
__attribute__((noinline)) static void park(struct parked_task *task) {
    task->calls.count = open_calls.count;
    for (size_t index = 0; index < open_calls.count; index++)
        task->calls.items[index] = open_calls.items[index];
    task->compilations = compilations_suspend();
    open_calls.count = 0;
    task->has_bytes = convert_bytes_are_counted();
    if (task->has_bytes)
        task->bytes = convert_bytes_suspend();
}

__attribute__((noinline)) static void unpark(const struct parked_task *task) {
    if (task->calls.count)
        open_calls = task->calls;
    compilations_resume(task->compilations);
    if (task->has_bytes)
        convert_bytes_resume(task->bytes);
}

HOOK __attribute__((noinline)) static void switch_with_state(julia_value task) {
    struct parked_task parked;
    park(&parked);
    switch_context(task);
    unpark(&parked);
}

// A task that stops leaves its thread with nothing open, so the next needs no word of its own.
HOOK static void hook_switch_context(julia_value task) {
    if (open_calls.count || convert_bytes_are_counted())
        switch_with_state(task);
    else
        switch_context(task);
}

bool julia_tasks_follow_switches(unsigned source, const char *feature) {
    static bool is_hooked;
    is_hooked = is_hooked || julia_hook(JULIA_RUNTIME, "ctx_switch", hook_switch_context,
                                        &switch_context, source, feature);
    return is_hooked;
}

bool julia_tasks_follow_exceptions(void) {
    return julia_hook(JULIA_RUNTIME, "ijl_eh_restore_state", hook_restore_handler, &restore_handler,
                      WIRE_COMPILE, "compilation");
}
