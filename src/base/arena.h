// Text that is freed all at once. A zeroed arena is empty; what it returns never moves.
#pragma once

#include <stddef.h>

struct arena {
    struct arena_chunk *chunks;
    char *next;
    size_t available;
};

// Copies `length` bytes and ends them with a NUL.
char *arena_copy(struct arena *arena, const char *text, size_t length);
void arena_clear(struct arena *arena);
