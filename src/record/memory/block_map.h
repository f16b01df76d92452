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
    RECENT_DIRECTORIES = 256,
};

// A zeroed one is empty.
struct block_map {
    struct map directories;   // each an array of pages, or of NULLs
    ARRAY(uint32_t *) chunks; // of pages; one growing array would be copied again and again
    ARRAY(uint32_t *) unused;
    size_t page_count, sweep_at;
    // In front of `directories`. An entry's number is one more than its directory's key.
    struct recent_directory {
        uint64_t number;
        uint32_t *const *pages;
    } recent[RECENT_DIRECTORIES];
};

static inline size_t block_map_page_of(uint64_t address) {
    return (address >> 12) % (PAGES_PER_DIRECTORY / 2) | (address & 8) * (PAGES_PER_DIRECTORY / 16);
}

// Where the class of the block at an address is kept; zero there means none. NULL means none too.
// Valid until the next block_map_add.
static inline uint32_t *block_map_find(struct block_map *blocks, uint64_t address) {
    uint64_t key = address >> BLOCK_DIRECTORY_BITS;
    struct recent_directory *recent = &blocks->recent[key % RECENT_DIRECTORIES];
    if (__builtin_expect(recent->number != key + 1, 0)) {
        uint32_t *const *pages = map_get_pointer(&blocks->directories, key);
        if (!pages)
            return NULL;
        *recent = (struct recent_directory){key + 1, pages};
    }
    uint32_t *page = recent->pages[block_map_page_of(address)];
    return page ? page + (address >> 4) % BLOCKS_PER_PAGE : NULL;
}

// Makes a place for an address that block_map_find has none for.
uint32_t *block_map_add(struct block_map *blocks, uint64_t address);
void block_map_clear(struct block_map *blocks);
