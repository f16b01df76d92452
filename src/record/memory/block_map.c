#include "record/memory/block_map.h"

#include <stdbool.h>

enum {
    SPARE_PAGES = 4096
};

// Returns whether any page is left.
static bool sweep_directory(struct block_map *blocks, uint32_t *directory) {
    static const block_page empty;
    bool is_used = false;
    for (uint32_t *page = directory; page < directory + PAGES_PER_DIRECTORY; page++) {
        if (*page && memcmp(blocks->pages.items[*page - 1], empty, sizeof empty) == 0) {
            ARRAY_PUSH(blocks->unused, *page);
            *page = 0;
        }
        is_used |= *page != 0;
    }
    return is_used;
}

// Looking for empty pages now and then is cheaper than counting at each call.
static void sweep(struct block_map *blocks) {
    struct map kept = {0};
    MAP_EACH (entry, blocks->directories) {
        if (sweep_directory(blocks, (uint32_t *)entry->value))
            map_put(&kept, entry->key, entry->value);
        else
            free((uint32_t *)entry->value);
    }
    map_clear(&blocks->directories);
    blocks->directories = kept;
    memset(blocks->recent, 0, sizeof blocks->recent);
    blocks->sweep_at = SPARE_PAGES + 2 * (blocks->pages.count - blocks->unused.count);
}

uint32_t *block_map_add(struct block_map *blocks, uint64_t address) {
    if (blocks->pages.count - blocks->unused.count >= blocks->sweep_at)
        sweep(blocks);
    if (!blocks->unused.count) {
        ARRAY_EXTEND(blocks->pages, blocks->pages.count + 1);
        ARRAY_PUSH(blocks->unused, (uint32_t)blocks->pages.count);
    }
    uint32_t *directory = map_get_pointer(&blocks->directories, address >> BLOCK_DIRECTORY_BITS);
    if (!directory) {
        directory = allocate_zeroed(PAGES_PER_DIRECTORY, sizeof *directory);
        map_put(&blocks->directories, address >> BLOCK_DIRECTORY_BITS, (uint64_t)directory);
    }
    directory[block_map_page_of(address)] = blocks->unused.items[--blocks->unused.count];
    return block_map_find(blocks, address);
}

void block_map_clear(struct block_map *blocks) {
    MAP_EACH (entry, blocks->directories)
        free((uint32_t *)entry->value);
    map_clear(&blocks->directories);
    free(blocks->pages.items);
    free(blocks->unused.items);
    *blocks = (struct block_map){0};
}
