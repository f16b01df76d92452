#include "record/memory/block_map.h"

#include <stdbool.h>

enum {
    SPARE_PAGES = 4096,
    PAGES_PER_CHUNK = 64,
};

// Returns whether any page is left.
static bool sweep_directory(struct block_map *blocks, uint32_t **directory) {
    static const uint32_t empty[BLOCKS_PER_PAGE];
    bool is_used = false;
    for (uint32_t **page = directory; page < directory + PAGES_PER_DIRECTORY; page++) {
        if (*page && memcmp(*page, empty, sizeof empty) == 0) {
            ARRAY_PUSH(blocks->unused, *page);
            *page = NULL;
        }
        is_used |= *page != NULL;
    }
    return is_used;
}

// Looking for empty pages now and then is cheaper than counting at each call.
static void sweep(struct block_map *blocks) {
    struct map kept = {0};
    MAP_EACH (entry, blocks->directories) {
        if (sweep_directory(blocks, (uint32_t **)entry->value))
            map_put(&kept, entry->key, entry->value);
        else
            free((void *)entry->value);
    }
    map_clear(&blocks->directories);
    blocks->directories = kept;
    memset(blocks->recent, 0, sizeof blocks->recent);
    blocks->sweep_at = SPARE_PAGES + 2 * (blocks->page_count - blocks->unused.count);
}

static void add_chunk(struct block_map *blocks) {
    uint32_t *chunk = allocate_zeroed(PAGES_PER_CHUNK, BLOCKS_PER_PAGE * sizeof *chunk);
    ARRAY_PUSH(blocks->chunks, chunk);
    for (size_t page = PAGES_PER_CHUNK; page--;)
        ARRAY_PUSH(blocks->unused, chunk + page * BLOCKS_PER_PAGE);
    blocks->page_count += PAGES_PER_CHUNK;
}

uint32_t *block_map_add(struct block_map *blocks, uint64_t address) {
    if (blocks->page_count - blocks->unused.count >= blocks->sweep_at)
        sweep(blocks);
    if (!blocks->unused.count)
        add_chunk(blocks);
    uint32_t **directory = map_get_pointer(&blocks->directories, address >> BLOCK_DIRECTORY_BITS);
    if (!directory) {
        directory = allocate_zeroed(PAGES_PER_DIRECTORY, sizeof *directory);
        map_put(&blocks->directories, address >> BLOCK_DIRECTORY_BITS, (uint64_t)directory);
    }
    directory[block_map_page_of(address)] = blocks->unused.items[--blocks->unused.count];
    return block_map_find(blocks, address);
}

void block_map_clear(struct block_map *blocks) {
    MAP_EACH (entry, blocks->directories)
        free((void *)entry->value);
    map_clear(&blocks->directories);
    ARRAY_EACH (chunk, blocks->chunks)
        free(*chunk);
    free(blocks->chunks.items);
    free(blocks->unused.items);
    *blocks = (struct block_map){0};
}
