// The stacks that have a certain frame anywhere in them. Private to this layer.
#pragma once

#include "trace/reader.h"

typedef bool frame_test(const struct trace *trace, const struct trace_frame *frame);

// A flag for each row of `stacks`. The caller frees them.
bool *stacks_through(const struct trace *trace, frame_test *matches);
