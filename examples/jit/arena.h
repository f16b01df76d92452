/* Arenas: memory that is handed out by moving a pointer, and freed all at once.
 *
 * An arena takes its segments from its compilation's cache and gives them back to it; only the
 * cache calls malloc and free. Both belong to one thread. Running out of memory ends the program.
 */
#ifndef JIT_ARENA_H
#define JIT_ARENA_H

#include <stddef.h>
#include <wick.h>

struct usage {
    size_t requested, allocated, backing;
};

/* Starts as all zeros. */
struct segment_cache {
    struct segment *spare;
    /* wick needs none of these. They are the JIT's own books, to compare its answers with. */
    struct usage now, peak;
    size_t arenas_created;
};

struct arena {
    struct segment_cache *cache;
    struct segment *newest;
    size_t offset;
    size_t requested, allocated;
    wick_region region;
};

struct arena_mark {
    struct arena state;
    wick_mark mark;
};

struct arena arena_create(struct segment_cache *cache, const char *category);
/* The memory is zeroed, and aligned for any type. */
void *arena_allocate(struct arena *arena, size_t size);
struct arena_mark arena_mark(const struct arena *arena);
/* Frees all that was allocated since the mark. */
void arena_rewind(struct arena *arena, const struct arena_mark *mark);
void arena_destroy(struct arena *arena);

/* Call it after the last arena is destroyed and before the unit ends. */
void segment_cache_release(struct segment_cache *cache);

#endif
