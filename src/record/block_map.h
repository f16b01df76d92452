// The class of each live block of a heap, by its address.
//
// A hash table would scatter neighbouring blocks and miss the cache on nearly every call. This is
// an array for each page of the heap instead, so it has the locality that the allocator has.
#pragma once

#include "base/map.h"

enum {
    BLOCK_PAGE_BITS = 11,
    BLOCK_ALIGNMENT_BITS = 3,
    BLOCKS_PER_PAGE = 1 << (BLOCK_PAGE_BITS - BLOCK_ALIGNMENT_BITS),
};

struct block_page {
    uint32_t count;
    uint32_t classes[BLOCKS_PER_PAGE];
};

// A zeroed one is empty.
struct block_map {
    struct map pages;
    size_t empty_pages; // kept for a while, since allocators soon use them again
};

struct block_page *block_map_add_page(struct block_map *blocks, uint64_t address);
void block_map_clear(struct block_map *blocks);

// Sets the class at an address, which zero removes, and returns the one that was there.
static inline uint32_t block_map_exchange(struct block_map *blocks, uint64_t address,
                                          uint32_t class) {
    struct block_page *page = map_get_pointer(&blocks->pages, address >> BLOCK_PAGE_BITS);
    if (!page && !class)
        return 0;
    if (!page)
        page = block_map_add_page(blocks, address);
    uint32_t *entry = &page->classes[(address >> BLOCK_ALIGNMENT_BITS) % BLOCKS_PER_PAGE];
    uint32_t previous = *entry, count = page->count + (class != 0) - (previous != 0);
    *entry = class;
    blocks->empty_pages += (size_t)((count == 0) - (page->count == 0));
    page->count = count;
    return previous;
}
