// Tells the code that a user wrote, or can change, from the system and runtimes under it.
#pragma once

#include "trace/reader.h"

bool frame_is_user_code(const struct trace *trace, const struct trace_frame *frame);

// Whether it only passes requests for memory on, so that its caller is the one to look at.
bool frame_is_allocation_wrapper(const struct trace *trace, const struct trace_frame *frame);
