// Tells the parts of a Julia program's stacks apart.
#pragma once

#include "trace/reader.h"

enum julia_role {
    JULIA_NONE,     // the user's code, or nothing to do with Julia
    JULIA_SYSTEM,   // Base, the standard library, the compiler, or the runtime at work
    JULIA_PLUMBING, // of the system too, and only passes calls on
    JULIA_LAUNCHER, // plumbing, and so are all its callers
};

bool julia_was_recorded(const struct trace *trace);

enum julia_role julia_frame_role(const struct trace *trace, const struct trace_frame *frame);

bool julia_frame_is_top_level(const struct trace *trace, const struct trace_frame *frame);

// Whether it stands for an expression that was given to eval or -e, and so has no file.
bool julia_frame_is_evaluated(const struct trace *trace, const struct trace_frame *frame);

// Whether it is the frame of a whole top-level statement. The next top-level frame, if it is not
// one too, is the line in that statement.
bool julia_frame_is_statement(const struct trace *trace, const struct trace_frame *frame);

// Whether the stack's last location starts with a top-level line that is not in its statement.
// Julia gives `@time main()` the script's file and a line of the macro's, or the other way round.
bool julia_stack_has_stray_line(const struct trace *trace, uint32_t stack);
