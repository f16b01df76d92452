#include "record/block_map.h"

enum {
    SPARE_PAGES = 4096
};

// Looking for empty pages now and then is cheaper than counting at each call.
static void sweep(struct block_map *blocks) {
    static const block_page empty;
    struct map kept = {0};
    MAP_EACH (entry, blocks->by_key) {
        if (memcmp(blocks->pages.items[entry->value - 1], empty, sizeof empty) == 0)
            ARRAY_PUSH(blocks->unused, (uint32_t)entry->value);
        else
            map_put(&kept, entry->key, entry->value);
    }
    map_clear(&blocks->by_key);
    blocks->by_key = kept;
    blocks->sweep_at = SPARE_PAGES + 2 * kept.count;
}

uint32_t *block_map_add(struct block_map *blocks, uint64_t address) {
    if (blocks->by_key.count >= blocks->sweep_at)
        sweep(blocks);
    if (!blocks->unused.count) {
        ARRAY_EXTEND(blocks->pages, blocks->pages.count + 1);
        ARRAY_PUSH(blocks->unused, (uint32_t)blocks->pages.count);
    }
    map_put(&blocks->by_key, block_map_key(address), blocks->unused.items[--blocks->unused.count]);
    return block_map_find(blocks, address);
}

void block_map_clear(struct block_map *blocks) {
    map_clear(&blocks->by_key);
    free(blocks->pages.items);
    free(blocks->unused.items);
    *blocks = (struct block_map){0};
}
