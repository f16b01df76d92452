// Gives each of the agent's records its meaning.
#pragma once

#include "record/agent/link.h"

// A record as its player sees it. `words` are in shared memory, where they may change at any time.
struct played_record {
    struct link_ring *ring;
    struct thread *thread;
    struct process *process;
    uint64_t time;
    uint32_t small;
    const uint64_t *words;
    const uint64_t *rest; // the text or stack after the fields
    size_t rest_count;
};

typedef void record_player(const struct played_record *record);

// Every record with a stack must pass through here once, since the next stack builds on it.
uint32_t agent_records_stack(const struct played_record *record);

// Returns false for a record that no agent would write.
bool agent_records_play(struct link_ring *ring, const struct wire_record *header,
                        const uint64_t *words);
