// A failure on its way to the user. Functions that can fail return false or NULL and fill in the
// caller's error with the operation, the object and the cause.
#pragma once

#include <stdbool.h>

struct error {
    char message[1024];
};

// Always returns false, so that a caller can `return error_set(...)`. "%m" is errno's text.
__attribute__((format(printf, 2, 3))) bool error_set(struct error *error, const char *format, ...);
