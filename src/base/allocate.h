// Allocation for wick's own process, never for the agent. None of these returns NULL: without
// memory wick says so and exits, which a recording survives as it survives any cut.
#pragma once

#include <stddef.h>
#include <stdlib.h>

__attribute__((returns_nonnull)) void *allocate_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *allocate_resized(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *allocate_copy(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *allocate_format(const char *format,
                                                                             ...);
