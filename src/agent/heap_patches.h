// Reaches the allocator functions that the agent's exports do not: all those of an allocator linked
// into the executable, and the extra ones of jemalloc, tcmalloc and mimalloc.
#pragma once

#include <stdbool.h>

// Returns whether the heap can be recorded. If not, the user has been told why.
bool heap_patches_install(const char *program);

// Whether the code is in a shared library that is the program's allocator.
bool heap_patches_is_allocator(void *code);
