// Plays the quick records of the allocator, which are nearly all that a recorder ever sees.
#pragma once

#include "record/agent/link.h"

// Plays some quick records of one process's rings in the order of their stamps, and moves the
// tails. It stops at a record of another kind or with a later stamp. Each ring must be at a whole
// quick record; the first ring's is the earliest, and is always played. Returns false for a record
// that no agent would write.
bool quick_records_play(struct link_ring *const *rings, size_t ring_count, uint64_t last_stamp);
