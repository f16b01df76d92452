// Plays the records of many rings in the order of their stamps.
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

#define STREAM_EMPTY UINT64_MAX

enum {
    STREAM_BATCH = 256, // about as many records as a stream plays before the merge looks up
    STREAM_TEAM = 16,   // the most streams that play together
};

struct stream {
    uint64_t next_stamp; // or STREAM_EMPTY
    // Plays the next record and any others up to the stamp, and sets next_stamp.
    void (*play)(struct stream *stream, uint64_t last_stamp);
    // Threads that run at once take turns at nearly every record, and a call for each would cost
    // several times the work. So streams whose next records have the same team may be given,
    // earliest first, to one call that merges them itself.
    const void *team; // or NULL
    void (*play_team)(struct stream *const *streams, size_t count, uint64_t last_stamp);
};

// A zeroed one is empty. It borrows its streams until merge_play has returned false.
struct merge {
    ARRAY(struct stream *) heap;
    uint64_t last_stamp;
};

void merge_begin(struct merge *merge, uint64_t last_stamp);
void merge_add(struct merge *merge, struct stream *stream);

// Plays a batch of records. Returns false when none is left.
bool merge_play(struct merge *merge);
