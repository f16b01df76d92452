// The source `io`: the program's system calls that move bytes, from the kernel's tracepoints.
//
// Stacks are large and everything else is small, so stacks have rings of their own. When those
// overflow a call keeps its bytes, its name and its innermost frames.
#pragma once

#include "record/watchers.h"

extern const struct watcher io_watcher;
