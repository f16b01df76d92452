#include "translate.h"

#include <inttypes.h>
#include <stdio.h>

uint64_t translate_by_search(struct map *map, uint64_t address) {
    map->searches++;
    for (size_t low = 0, high = map->count; low < high; map->steps++) {
        size_t middle = low + (high - low) / 2;
        const struct segment *segment = &map->segments[middle];
        if (address < segment->start) {
            high = middle;
        } else if (address - segment->start >= segment->size) {
            low = middle + 1;
        } else {
            map->last = *segment;
            return segment->host_start + (address - segment->start);
        }
    }
    fprintf(stderr, "no segment holds %#" PRIx64 "\n", address);
    return 0;
}
