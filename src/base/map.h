// A hash map from any 64-bit key to a non-zero 64-bit value, which may be a pointer. A zeroed map
// is empty, and an absent key reads as zero.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t key, value;
};

struct map {
    struct map_entry *entries;
    size_t capacity, count;
};

static inline uint64_t hash_mix(uint64_t key) {
    __uint128_t product = (__uint128_t)key * 0x9e3779b97f4a7c15U;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint64_t map_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

// The key's entry, or the empty one where it would go. The map must have a capacity.
static inline struct map_entry *map_probe(const struct map *map, uint64_t key) {
    size_t mask = map->capacity - 1;
    size_t index = hash_mix(key) & mask;
    while (map->entries[index].value && map->entries[index].key != key)
        index = (index + 1) & mask;
    return &map->entries[index];
}

static inline uint64_t map_get(const struct map *map, uint64_t key) {
    return map->count ? map_probe(map, key)->value : 0;
}

// Starts the load that a look-up of the key will wait for.
static inline void map_prefetch(const struct map *map, uint64_t key) {
    if (map->count)
        __builtin_prefetch(&map->entries[hash_mix(key) & (map->capacity - 1)]);
}

static inline void *map_get_pointer(const struct map *map, uint64_t key) {
    return (void *)map_get(map, key);
}

void map_put(struct map *map, uint64_t key, uint64_t value);

// Numbers the keys of a map from 1, in the order in which they come.
static inline uint32_t map_number(struct map *map, uint64_t key) {
    uint64_t number = map_get(map, key);
    if (!number) {
        number = map->count + 1;
        map_put(map, key, number);
    }
    return (uint32_t)number;
}

// Returns the value that the key had.
uint64_t map_remove(struct map *map, uint64_t key);

// Releases the map's memory and leaves it empty.
void map_clear(struct map *map);

// The map must not change during the loop.
#define MAP_EACH(entry, map)                                             \
    for (struct map_entry * (entry) = (map).entries;                     \
         (entry) && (entry) < (map).entries + (map).capacity; (entry)++) \
        if ((entry)->value)
