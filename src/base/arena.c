#include "base/arena.h"

#include "base/allocate.h"

#include <string.h>

enum {
    CHUNK_SIZE = 64 * 1024
};

struct arena_chunk {
    struct arena_chunk *previous;
    char data[];
};

char *arena_copy(struct arena *arena, const char *text, size_t length) {
    if (length >= arena->available) {
        arena->available = length < CHUNK_SIZE ? CHUNK_SIZE : length + 1;
        struct arena_chunk *chunk = allocate_resized(NULL, 1, sizeof *chunk + arena->available);
        chunk->previous = arena->chunks;
        arena->chunks = chunk;
        arena->next = chunk->data;
    }
    char *copy = memcpy(arena->next, text, length);
    copy[length] = '\0';
    arena->next += length + 1;
    arena->available -= length + 1;
    return copy;
}

void arena_clear(struct arena *arena) {
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    *arena = (struct arena){0};
}
