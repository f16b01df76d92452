/* Every byte from malloc is backing of exactly one owner: a region, or the unit while the segment
 * lies in the cache. When a segment changes hands the old owner reports first, since the other
 * order would count it twice for a moment, and that moment could be the peak. */
#include "arena.h"

#include <err.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEGMENT_SIZE = 8192,
    ALIGNMENT = alignof(max_align_t),
};

struct segment {
    struct segment *next;
    size_t size; /* with this header, as are offsets */
};

_Static_assert(sizeof(struct segment) % ALIGNMENT == 0, "the first block follows the header");

static size_t larger(size_t left, size_t right) {
    return left > right ? left : right;
}

static struct segment *cache_take(struct segment_cache *cache, size_t size) {
    struct segment *segment = cache->spare;
    if (segment && segment->size >= size) {
        cache->spare = segment->next;
        wick_unit_backing(-(ptrdiff_t)segment->size);
        return segment;
    }
    segment = malloc(size);
    if (!segment)
        err(1, "cannot allocate a segment of %zu bytes", size);
    segment->size = size;
    cache->now.backing += size;
    cache->peak.backing = larger(cache->peak.backing, cache->now.backing);
    return segment;
}

static void cache_put(struct segment_cache *cache, struct segment *segment) {
    segment->next = cache->spare;
    cache->spare = segment;
    wick_unit_backing((ptrdiff_t)segment->size);
}

void segment_cache_release(struct segment_cache *cache) {
    while (cache->spare) {
        struct segment *segment = cache->spare;
        cache->spare = segment->next;
        cache->now.backing -= segment->size;
        wick_unit_backing(-(ptrdiff_t)segment->size);
        free(segment);
    }
}

struct arena arena_create(struct segment_cache *cache, const char *category) {
    cache->arenas_created++;
    return (struct arena){.cache = cache, .region = wick_region_create(category)};
}

static void grow(struct arena *arena, size_t room) {
    size_t size = larger(sizeof(struct segment) + room, SEGMENT_SIZE);
    struct segment *segment = cache_take(arena->cache, size);
    segment->next = arena->newest;
    arena->newest = segment;
    arena->offset = sizeof(struct segment);
    wick_region_backing(arena->region, (ptrdiff_t)segment->size);
}

static void count_allocation(struct arena *arena, size_t requested, size_t allocated) {
    struct usage *now = &arena->cache->now, *peak = &arena->cache->peak;
    arena->requested += requested;
    arena->allocated += allocated;
    now->requested += requested;
    now->allocated += allocated;
    peak->requested = larger(peak->requested, now->requested);
    peak->allocated = larger(peak->allocated, now->allocated);
}

void *arena_allocate(struct arena *arena, size_t size) {
    size_t rounded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || rounded > arena->newest->size - arena->offset)
        grow(arena, rounded);
    void *block = (char *)arena->newest + arena->offset;
    arena->offset += rounded;
    count_allocation(arena, size, rounded);
    wick_region_alloc(arena->region, size, rounded);
    return memset(block, 0, size);
}

static void shrink_to(struct arena *arena, const struct arena *earlier) {
    while (arena->newest != earlier->newest) {
        struct segment *segment = arena->newest;
        arena->newest = segment->next;
        wick_region_backing(arena->region, -(ptrdiff_t)segment->size);
        cache_put(arena->cache, segment);
    }
    arena->cache->now.requested -= arena->requested - earlier->requested;
    arena->cache->now.allocated -= arena->allocated - earlier->allocated;
    *arena = *earlier;
}

struct arena_mark arena_mark(const struct arena *arena) {
    return (struct arena_mark){*arena, wick_region_mark(arena->region)};
}

void arena_rewind(struct arena *arena, const struct arena_mark *mark) {
    wick_region_rewind(arena->region, mark->mark);
    shrink_to(arena, &mark->state);
}

void arena_destroy(struct arena *arena) {
    wick_region region = arena->region;
    shrink_to(arena, &(struct arena){0});
    wick_region_destroy(region);
}
