// Plays the part of a tape that a selection holds, on several processors. Private to this layer.
//
// Sums wrap rather than overflow, since a file may hold any numbers; they are read as signed.
#pragma once

#include "query/memory/replay.h"
#include "query/memory/tape.h"

struct tape_player {
    const struct selection *selection;
    const struct tape *tape;
    const struct tape_track *track; // of the selection's account
    bool *is_selected;              // by family
    struct tape *own_tape;          // for a selection that the kept one cannot serve
};

// The player must be cleared whether or not this fails.
bool tape_player_make(struct tape_player *player, const struct selection *selection,
                      struct error *error);
void tape_player_clear(struct tape_player *player);

// What the changes from `first` up to `end` do to the total, by measure.
struct tape_stretch {
    size_t first, end;
    uint64_t change[MEASURE_COUNT];
    int64_t rise[MEASURE_COUNT]; // the most that it stands above its start
    size_t top[MEASURE_COUNT];   // the position at which it first does
};

// Fills in stretches that have their `first` and `end`.
void tape_player_measure(const struct tape_player *player, struct tape_stretch *stretches,
                         size_t count);

struct tape_peak {
    int64_t bytes;
    uint64_t time;
    size_t position;
};

// The first highest point of the selection's range.
struct tape_peak tape_player_peak(const struct tape_player *player, enum trace_measure measure);

// Adds to `sums`, by category, the changes from `first` up to `end`.
void tape_player_add_categories(const struct tape_player *player, size_t first, size_t end,
                                enum trace_measure measure, uint64_t *sums);

// Takes what some single blocks of a family add up to, or else one change by an amount.
typedef void tape_visitor(uint32_t family, struct replay_sum sum, bool is_amount, void *state);

// Visits the selected changes from `first` up to `end` as `mode` counts them, in no order.
void tape_player_visit(const struct tape_player *player, size_t first, size_t end,
                       enum replay_mode mode, enum trace_measure measure, tape_visitor *visit,
                       void *state);
