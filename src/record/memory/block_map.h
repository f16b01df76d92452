// The class of each live block of a heap, by its address.
//
// A hash table would scatter neighbouring blocks and miss the cache on nearly every call. This is
// built like a page table instead, so it has the locality that the allocator has.
#pragma once

#include "base/array.h"
#include "base/map.h"

enum {
    BLOCKS_PER_PAGE = 256,
    BLOCK_DIRECTORY_BITS = 23,
    // Most allocators align to 16 bytes. Blocks that lie in between get a second page.
    PAGES_PER_DIRECTORY = 2 << (BLOCK_DIRECTORY_BITS - 12),
};

typedef uint32_t block_page[BLOCKS_PER_PAGE];

// A zeroed one is empty.
struct block_map {
    struct map directories; // each an array of indices in `pages`, from 1
    ARRAY(block_page) pages;
    ARRAY(uint32_t) unused;
    size_t sweep_at;
};

static inline size_t block_map_page_of(uint64_t address) {
    return (address >> 12) % (PAGES_PER_DIRECTORY / 2) +
           (address & 8 ? PAGES_PER_DIRECTORY / 2 : 0);
}

// Spares the look-up of the directory while addresses stay near each other. A zeroed one is new; it
// is valid until the next block_map_add.
struct block_cursor {
    uint64_t number;
    const uint32_t *directory;
};

// Where the class of the block at an address is kept; zero there means none. NULL means none too.
// Valid until the next block_map_add.
static inline uint32_t *block_map_find(const struct block_map *blocks, struct block_cursor *cursor,
                                       uint64_t address) {
    if (cursor->number != address >> BLOCK_DIRECTORY_BITS || !cursor->directory) {
        cursor->number = address >> BLOCK_DIRECTORY_BITS;
        cursor->directory = map_get_pointer(&blocks->directories, cursor->number);
    }
    uint32_t page = cursor->directory ? cursor->directory[block_map_page_of(address)] : 0;
    return page ? &blocks->pages.items[page - 1][(address >> 4) % BLOCKS_PER_PAGE] : NULL;
}

// Makes a place for an address that block_map_find has none for.
uint32_t *block_map_add(struct block_map *blocks, uint64_t address);
void block_map_clear(struct block_map *blocks);
