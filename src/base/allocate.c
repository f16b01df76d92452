#include "base/allocate.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *checked(void *block) {
    if (!block) {
        fputs("wick: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return block;
}

void *allocate_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

void *allocate_resized(void *block, size_t count, size_t size) {
    return checked(reallocarray(block, count ? count : 1, size));
}

char *allocate_copy(const char *text) {
    return checked(strdup(text));
}

char *allocate_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}
