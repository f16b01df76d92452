// The hooked calls into Julia's compiler that the running task is in.
//
// Julia leaves such calls by longjmp, and parks them with their task, which may go on in another
// thread. So a hook does not end what it began: it says where its frame is, and this module ends
// each call when its frame is gone, however that came about.
#pragma once

#include "agent/julia/values.h"

struct julia_compiler_call {
    const void *frame;
    julia_value waiting; // a MethodInstance that was asked for, until work on it begins
    bool has_unit, has_phase;
};

// Each places its hooks if need be, and is false after a note. No call may be opened without both.
bool julia_tasks_follow_switches(unsigned source, const char *feature);
bool julia_tasks_follow_exceptions(void);

// A new innermost call. NULL after a note if they nest too deeply: its cost then goes to the
// enclosing one.
struct julia_compiler_call *julia_tasks_open_call(const void *frame);

// The one that encloses `call`, or NULL.
struct julia_compiler_call *julia_tasks_caller(struct julia_compiler_call *call);

// Ends the calls whose frames lie at this address or deeper.
void julia_tasks_close_calls(const void *frame);
