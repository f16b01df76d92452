// Plays memory changes, keeping what each selected class holds and the highest total so far.
// Private to this layer.
//
// Sums wrap rather than overflow, since a file may hold any numbers; they are read as signed.
#pragma once

#include "query/memory/change_index.h"

enum replay_mode {
    REPLAY_LIVE,        // gains less losses
    REPLAY_NEVER_FREED, // the same, but a process's end frees nothing
    REPLAY_GAINS,
};

// All that a change of one block touches: a replay's speed is set by how many of these the cache
// holds.
struct replay_class {
    uint64_t size; // of one block; zero if the class is not selected
    uint64_t blocks;
};

struct replay_sum {
    uint64_t bytes, blocks;
};

static inline uint64_t positive_part(uint64_t sum) {
    return (int64_t)sum > 0 ? sum : 0;
}

// The place just after one change.
struct replay_point {
    int64_t total;
    uint64_t time;
    size_t block, offset;
};

struct replay {
    struct change_index index;
    enum replay_mode mode;
    enum trace_measure measure;
    struct replay_class *classes;
    struct replay_sum *amounts; // by class: the changes that gave their own sizes
    bool *is_selected;
    bool is_whole_account; // so the maxima in block headers are about this very total

    size_t opened; // the number of blocks up to the one that `reader` is in, or zero
    struct change_reader reader;
    uint64_t total;
    struct replay_point highest; // moves whenever the total exceeds it
};

struct replay replay_make(const struct selection *selection, enum replay_mode mode,
                          enum trace_measure measure);
void replay_clear(struct replay *replay);

// Goes to the start of a block, which must exist, through a checkpoint if that is nearer. With
// REPLAY_GAINS it skips what lies between.
bool replay_seek(struct replay *replay, size_t block, struct error *error);

// Goes to just before the first change at or after `time`. There must be a block.
bool replay_go_to(struct replay *replay, uint64_t time, struct error *error);

// Goes to a point that `highest` had.
bool replay_seek_point(struct replay *replay, struct replay_point point, struct error *error);

// Plays the changes before `time`: those of the open block, or of it and all later ones.
bool replay_block_until(struct replay *replay, uint64_t time, struct error *error);
bool replay_until(struct replay *replay, uint64_t time, struct error *error);

struct replay_change {
    uint32_t class;
    uint64_t time;
    int64_t blocks, bytes;
};

typedef void replay_visitor(const struct replay_change *change, void *state);

// Hands each further change of a selected class before `time` to `visit` instead of playing it, so
// the replay is of no use afterwards.
bool replay_visit(struct replay *replay, uint64_t time, replay_visitor *visit, void *state,
                  struct error *error);

// What a selected class holds.
struct replay_sum replay_held(const struct replay *replay, uint32_t class);

// Sets what every class holds to nothing.
void replay_forget(struct replay *replay);
