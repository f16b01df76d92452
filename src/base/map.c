#include "base/map.h"

#include "base/allocate.h"

static void grow(struct map *map) {
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = allocate_zeroed(map->capacity, sizeof *map->entries);
    MAP_EACH (entry, old)
        *map_probe(map, entry->key) = *entry;
    free(old.entries);
}

void map_put(struct map *map, uint64_t key, uint64_t value) {
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct map_entry *entry = map_probe(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
}

uint64_t map_remove(struct map *map, uint64_t key) {
    if (!map->count)
        return 0;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(map_probe(map, key) - map->entries);
    uint64_t value = map->entries[hole].value;
    if (!value)
        return 0;
    // Later entries move back into the hole, so that lookups never meet a tombstone.
    for (size_t next = (hole + 1) & mask; map->entries[next].value; next = (next + 1) & mask) {
        size_t home = hash_mix(map->entries[next].key) & mask;
        if (((next - home) & mask) >= ((next - hole) & mask)) {
            map->entries[hole] = map->entries[next];
            hole = next;
        }
    }
    map->entries[hole].value = 0;
    map->count--;
    return value;
}

void map_clear(struct map *map) {
    free(map->entries);
    *map = (struct map){0};
}
