// Reads a call's name from its arguments. Any pointer may be bad, so the kernel checks each.
#pragma once

#include "agent/function_hooks.h"
#include "wire/functions.h"

enum {
    FUNCTION_NAME_SIZE = 256
};

// Text in `buffer`, cut to fit. NULL if the name is fixed, unreadable or empty. `tid` is the
// caller's.
const char *function_names_read(const struct wire_name_expression *expression,
                                const struct function_registers *registers, int tid,
                                char buffer[FUNCTION_NAME_SIZE]);
