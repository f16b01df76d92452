// Tells the code that a user wrote, or can change, from the system and runtimes under it.
#pragma once

#include "trace/reader.h"

bool frame_is_user_code(const struct trace *trace, const struct trace_frame *frame);

// Whether it is a script's function, as its runtime listed it; and whether it is such a runtime's
// own code, whose work under a script's function is that function's.
bool frame_is_script(const struct trace *trace, const struct trace_frame *frame);
bool frame_is_script_runtime(const struct trace *trace, const struct trace_frame *frame);

// Whether it only passes requests for memory on, so that its caller is the one to look at.
bool frame_is_allocation_wrapper(const struct trace *trace, const struct trace_frame *frame);
