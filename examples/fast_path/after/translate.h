#pragma once

#include "../map.h"

uint64_t translate_by_search(struct map *map, uint64_t address);

// The host's address for a guest's, or zero if no segment holds it.
static inline uint64_t translate(struct map *map, uint64_t address) {
    if (address - map->last.start < map->last.size) // the fast path
        return map->last.host_start + (address - map->last.start);
    return translate_by_search(map, address);
}
