#include "record/block_map.h"

#include "base/allocate.h"

enum {
    SPARE_PAGES = 4096
};

static void drop_empty_pages(struct block_map *blocks) {
    struct map kept = {0};
    MAP_EACH (entry, blocks->pages) {
        struct block_page *page = (struct block_page *)entry->value;
        if (page->count)
            map_put(&kept, entry->key, entry->value);
        else
            free(page);
    }
    map_clear(&blocks->pages);
    *blocks = (struct block_map){.pages = kept};
}

struct block_page *block_map_add_page(struct block_map *blocks, uint64_t address) {
    if (blocks->empty_pages > SPARE_PAGES + blocks->pages.count / 2)
        drop_empty_pages(blocks);
    struct block_page *page = allocate_zeroed(1, sizeof *page);
    map_put(&blocks->pages, address >> BLOCK_PAGE_BITS, (uint64_t)page);
    blocks->empty_pages++;
    return page;
}

void block_map_clear(struct block_map *blocks) {
    MAP_EACH (entry, blocks->pages)
        free((struct block_page *)entry->value);
    map_clear(&blocks->pages);
    blocks->empty_pages = 0;
}
