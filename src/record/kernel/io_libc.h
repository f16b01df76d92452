// A uprobe on the functions through which libc passes paths to the kernel.
//
// The system calls' own tracepoints show only the start of a path, or on older kernels none of it.
#pragma once

#include "record/probes/uprobe_group.h"

// Its fields are `path`, the text, and `address`, the pointer to it.
#define IO_LIBC_EVENT "open"

// Defines the event in the libc that wick itself runs on, which is nearly always the program's too.
bool io_libc_define(const struct uprobe_group *group);
