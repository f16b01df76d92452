// The class of each live block of a heap, by its address.
//
// A hash table would scatter neighbouring blocks and miss the cache on nearly every call. This is
// an array for each page of the heap instead, so it has the locality that the allocator has.
#pragma once

#include "base/array.h"
#include "base/map.h"

enum {
    BLOCKS_PER_PAGE = 256
};

typedef uint32_t block_page[BLOCKS_PER_PAGE];

// A zeroed one is empty.
struct block_map {
    struct map by_key; // the index in `pages`, from 1
    ARRAY(block_page) pages;
    ARRAY(uint32_t) unused;
    size_t sweep_at;
};

// Most allocators align to 16 bytes. The blocks of others that lie in between get a page of their
// own.
static inline uint64_t block_map_key(uint64_t address) {
    return address >> 12 << 1 | (address >> 3 & 1);
}

// Where the class of the block at an address is kept; zero there means none. NULL means none too.
// Valid until the next block_map_add.
static inline uint32_t *block_map_find(const struct block_map *blocks, uint64_t address) {
    uint64_t page = map_get(&blocks->by_key, block_map_key(address));
    return page ? &blocks->pages.items[page - 1][(address >> 4) % BLOCKS_PER_PAGE] : NULL;
}

// Makes a place for an address that block_map_find has none for.
uint32_t *block_map_add(struct block_map *blocks, uint64_t address);
void block_map_clear(struct block_map *blocks);
