// The names that are nearest to one that was not found. Set `wanted` in a zeroed one, offer every
// name that exists, and finish.
#pragma once

#include <stddef.h>

enum {
    SUGGEST_MOST_NAMES = 4,
    SUGGEST_NAME_SIZE = 128, // longer names are never suggested
};

struct suggestions {
    const char *wanted;
    size_t count;
    struct suggestion {
        unsigned distance;
        char name[SUGGEST_NAME_SIZE];
    } nearest[SUGGEST_MOST_NAMES];
};

struct suggestion_text {
    char text[SUGGEST_MOST_NAMES * (SUGGEST_NAME_SIZE + 4) + 32];
};

// A name is near if a few edits lead to it, or if it contains the wanted one. It is copied.
void suggest_offer(struct suggestions *suggestions, const char *name);

// The end of a message: "; did you mean a, b or c?", or nothing if no name was near.
struct suggestion_text suggest_finish(const struct suggestions *suggestions);
