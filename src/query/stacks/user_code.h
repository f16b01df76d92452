// Tells the code that a user wrote, or can change, from the system and runtimes under it.
#pragma once

#include "trace/reader.h"

bool frame_is_user_code(const struct trace *trace, const struct trace_frame *frame);

// Whether it only passes requests for memory on, so that its caller is the one to look at.
bool frame_is_allocation_wrapper(const struct trace *trace, const struct trace_frame *frame);

// Whether it is code that a runtime generated and listed, in a perf map or a jitdump.
bool location_is_listed(const struct trace *trace, uint32_t location);

// Whether it is of Node, the JVM or Python, their standard libraries included, or is listed code
// without a source. That is the user's code only where no function of a script has called it.
bool frame_is_of_engine(const struct trace *trace, const struct trace_frame *frame);
