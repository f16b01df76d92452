// Plays the patterns and the one-word events of agent/repeats.h, summing the events of each.
#pragma once

#include "record/agent/agent_records.h"

record_player repeat_play_dispatch_pattern, repeat_play_object_pattern, repeat_play_object_type,
    repeat_play_object_block;

// Plays the events at the ring's tail, up to the next record of another kind. False for one that
// no agent would write.
bool repeat_records_play(struct link_ring *ring);

// The ring has ended: counts an object whose type never came.
void repeat_records_finish(struct link_ring *ring);
