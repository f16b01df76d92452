// The allocator functions that the agent puts in front of libc's. operator new is not among them: a
// C program may load libstdc++ later and privately, and there would be nothing to forward to.
#pragma once

#include <link.h>

// Sends direct calls of libc's allocator to the exports too, such as those of a library that was
// loaded with RTLD_DEEPBIND.
void heap_exports_patch(const struct link_map *libc);
