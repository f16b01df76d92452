// Reads where exceptions land in a function, from its table in .gcc_except_table. C++, Rust and the
// clean-ups of C share that format.
#pragma once

#include "base/array.h"
#include "symbols/image.h"

struct landing_pad {
    uint64_t address;
    uint64_t start, size; // of the code whose exceptions land there
};

typedef ARRAY(struct landing_pad) landing_pad_array;

// Adds those of the code around `address`. False if there is a table that cannot be read.
bool landing_pads_find(const struct image *image, uint64_t address, landing_pad_array *pads);
