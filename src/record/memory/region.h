// One arena or pool of the program, and what it holds.
#pragma once

#include "record/memory/charges.h"

struct region {
    uint32_t category;
    struct charges allocations, backing;
    // Marks with nothing allocated between them are one entry, so that a loop which marks and
    // rewinds does not grow the list.
    ARRAY(struct region_marks {
        uint64_t first;
        uint64_t last;
        size_t position;
    })
    marks;
    struct map blocks; // by address, to a struct charge
};

struct region *region_create(uint32_t category);

// With a ledger, all that it holds ends there first.
void region_destroy(struct region *region, struct ledger *ledger);

// Marks are numbered in rising order. Rewinding fails for one that the region does not have.
void region_mark(struct region *region, uint64_t mark);
bool region_rewind(struct region *region, struct ledger *ledger, uint64_t mark);

// The address must be free.
void region_add_block(struct region *region, struct ledger *ledger, uint64_t address,
                      struct charge block);
bool region_free_block(struct region *region, struct ledger *ledger, uint64_t address);
