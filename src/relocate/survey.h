// What the whole of an image says about a piece of its code: where it ends, and who jumps into it.
#pragma once

#include "relocate/flow.h"
#include "symbols/functions.h"

struct crossing {
    uint64_t target, source;
};

typedef ARRAY(struct crossing) crossing_array;

struct survey {
    const struct image *image;
    extent_array extents;
    bool is_position_independent;
    ARRAY(uint64_t) pointers; // sorted: the addresses that the loader stores in the data
    crossing_array crossings; // by target: bytes that look like a long branch out of a function
};

void survey_make(struct survey *survey, const struct image *image);
void survey_free(struct survey *survey);

// The function or cold part around an address, from the symbols or else from .eh_frame.
bool survey_find_extent(const struct survey *survey, uint64_t address, struct extent *extent);

// Whether the extent is a cold part, as far as its name or its frame tells.
bool survey_is_cold(const struct survey *survey, const struct extent *extent);

// False only if the symbols say that the cold part is not of the function at `entry`.
bool survey_may_own(const struct survey *survey, uint64_t entry, const struct extent *cold);

bool survey_has_inner_symbol(const struct survey *survey, uint64_t address, uint64_t size);

// Replaces `found` with the direct jumps and calls into a range from outside it.
void survey_find_crossings(const struct survey *survey, uint64_t address, uint64_t size,
                           crossing_array *found);
