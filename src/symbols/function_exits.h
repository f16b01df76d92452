// The instructions through which a call returns. Probing those times a function without touching
// its return address, which exceptions, Go's runtime and unwinders all rely on.
#pragma once

#include "base/array.h"
#include "symbols/functions.h"

typedef ARRAY(uint64_t) exit_array;

// Adds the address of each `ret` in the function, and in the code that it jumps to directly: its
// cold parts, and functions that it ends by calling. Returns NULL, or why it has none that is safe.
const char *function_exits_find(const struct image *image, const struct image_function *function,
                                exit_array *exits);
