// What the namer has read of an image, for the rest of this layer.
#pragma once

#include "symbols/debug_info.h"
#include "symbols/plt.h"

struct namer_tables {
    struct symbol_table *symbols; // NULL if the image has been overwritten
    struct plt *plt;
    struct debug_info *debug_info; // or NULL
};

struct namer_tables namer_tables(struct namer *namer, struct image *image);
