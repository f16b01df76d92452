// Plays the quick records of the allocator, which are nearly all that a recorder ever sees.
#pragma once

#include "record/agent/link.h"

// Plays some quick records from the ring's tail on, up to one of another kind or with a later
// stamp, and moves the tail. The first is always played. Returns false for one that no agent would
// write.
bool quick_records_play(struct link_ring *ring, uint64_t last_stamp);

// Makes a pattern of the ring stand for a class.
void quick_records_set_pattern(struct link_ring *ring, struct ledger *ledger, size_t pattern,
                               ledger_index class);
