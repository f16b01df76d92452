// Keeps what is slow to derive and the same for every recording, in $XDG_CACHE_HOME/wick or
// ~/.cache/wick. Without it, which WICK_NO_CACHE=1 asks for, all results are the same.
//
// The folder is used only if it and its parent are this user's and nobody else can enter it, since
// wick may be root with another user's HOME. Any thread or process may use it at any time.
#pragma once

#include "symbols/mapping.h"

enum {
    CACHE_LARGEST_ENTRY = 64 << 20
};

struct cache_key {
    const char *kind; // with the version of its layout
    uint64_t hash;    // of all that the content depends on
};

// Returns the size of the content, which is at the mapping's start, or zero if it is missing or
// damaged.
size_t cache_read(struct cache_key key, struct mapping *mapping);

// May do nothing. The entries that have lain unused the longest make room.
void cache_write(struct cache_key key, const void *content, size_t size);
