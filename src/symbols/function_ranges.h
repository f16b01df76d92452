// Finds the machine code of the function around an address, with the cold parts that the compiler
// moved out of it.
#pragma once

#include "symbols/namer_tables.h"
#include "trace/function_code.h"

// Adds the ranges to the empty `code`. False if the bounds are unknown, or past CODE_MOST_BYTES.
bool function_ranges_find(const struct namer_tables *tables, uint64_t address,
                          struct function_code *code);

// Adds a range with the image's bytes. False if the image lacks them, or if `code` could not be
// stored with it. Safe while another thread names the image.
bool function_ranges_add(const struct image *image, uint64_t start, uint64_t size,
                         struct function_code *code);
