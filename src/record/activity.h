// What a thread is working on: its nested scopes and units. Each one is written as a span when it
// ends, and the innermost is the context of everything else that the thread does meanwhile.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "trace/model.h"

#include <stdbool.h>

struct thread;
struct process;

enum activity_type {
    ACTIVITY_SCOPE,
    ACTIVITY_COLLECTION, // a scope that is also a `gc` span
    ACTIVITY_CALL,       // a scope that is a call of a script's function
    ACTIVITY_UNIT,
    ACTIVITY_VISIT, // to a unit that was begun elsewhere
};

struct activity {
    enum activity_type type;
    uint32_t location;   // of a scope
    uint32_t unit;       // that it begins or visits; zero if that is not recorded
    bool is_muted;       // it began in a pause
    bool is_compilation; // a unit that is also a `compile` span
    bool is_phase; // a scope that stands still during a phase, compilation or collection inside it
    bool is_interrupted;
    struct trace_context inside;
    uint32_t context;
    uint64_t start;
    uint64_t earlier;   // time that it ran before its task was last switched out
    trace_string label; // of a collection or compilation, with the stack that caused it
    uint32_t stack;
    uint64_t freed;
    struct {
        uint64_t start, earlier;
        bool has_nested;
    } own; // a compilation's time outside those that are nested in it
    struct {
        uint64_t place;
        uint32_t restarts; // of its thread, when it began
    } script;
};

typedef ARRAY(struct activity) activity_stack;

// A thread's. A zeroed one is idle.
struct activities {
    activity_stack stack;
    activity_stack own; // the thread's own task, while another runs
    uint64_t task;
    uint64_t time;       // the latest of its begins and ends
    struct map contexts; // by the enclosing context and a scope's location
};

void activity_begin(struct thread *thread, struct activity activity, uint64_t time);

// The innermost of that type, or NULL. A scope does not look past a unit.
struct activity *activity_find(const struct thread *thread, enum activity_type type);

// Ends it, and all that was left open inside it. An end with no begin is counted.
void activity_end(struct thread *thread, enum activity_type type, uint64_t time);

// The same for one of the thread's open activities.
void activity_end_at(struct thread *thread, const struct activity *activity, uint64_t time);

const struct activity *activity_outermost_compilation(const struct thread *thread);

// The unit that the thread's costs go to.
uint32_t activity_unit(struct thread *thread);

void activity_switch_task(struct thread *thread, uint64_t task, uint64_t time);

// Sets the outermost compilation aside as a task, with all that is open inside it.
void activity_suspend(struct thread *thread, uint64_t task, uint64_t time);
void activity_resume(struct thread *thread, uint64_t task, uint64_t time);

// Ends all that the thread has open, because it or its process is gone. Returns whether there was
// any, other than a script's calls.
bool activity_abandon(struct thread *thread, uint64_t time);

// The same for the tasks that are switched out.
void activity_abandon_tasks(struct process *process);
