// Memory changes in a form that can be read from any point, several times as fast as the file.
// Private to this layer.
//
// A change is four bytes: a number in a table of moves, and whether the move is made or undone.
// Classes that differ only between peers are one family, and all single blocks of a family share a
// move, which keeps that table in the processor's cache.
#pragma once

#include "query/peers.h"

struct tape_move {
    struct trace_amount amount;
    uint32_t family : 31, is_abandon : 1;
    uint32_t unit; // of the class; zero for single blocks, whose classes may be many
};

// The changes from `position` on happened at `time`.
struct tape_mark {
    uint64_t time;
    size_t position;
};

// The changes of one account.
struct tape_track {
    ARRAY(uint32_t) codes;
    ARRAY(struct tape_mark) marks;
};

struct class_range {
    uint32_t first, end;
};

// A block changes some class of a unit.
struct tape_mention {
    uint32_t block, unit;
};

struct tape {
    ARRAY(struct trace_class) families; // from 1
    ARRAY(struct tape_move) moves;      // the first are one block of each family
    struct tape_track tracks[ACCOUNT_COUNT];

    // Where to find the changes of a short unit.
    struct class_range *unit_classes;
    ARRAY(struct tape_mention) mentions;
};

// Has every change. The tape must be cleared whether or not this fails.
bool tape_make(struct tape *tape, const struct trace *trace, const struct peers *peers,
               struct error *error);

// Has the selection's changes, at all times, and merges no contexts. `whole` may be NULL; it says
// which blocks to skip.
bool tape_make_part(struct tape *tape, const struct selection *selection, const struct tape *whole,
                    struct error *error);

void tape_clear(struct tape *tape);

// A range that has all classes of the selected units. `whole` may be NULL.
struct class_range tape_classes_of(const struct tape *whole, const struct selection *selection);

// Of the first change at or after `time`.
size_t tape_position(const struct tape_track *track, uint64_t time);

// Of the change at `position`.
uint64_t tape_time(const struct tape_track *track, size_t position);

enum {
    TAPE_UNDOES = 1,
    TAPE_MOVE_SHIFT = 1,
};

static inline const struct tape_move *tape_move_of(const struct tape *tape, uint32_t code) {
    return &tape->moves.items[code >> TAPE_MOVE_SHIFT];
}

// One, or minus one.
static inline uint64_t tape_sign_of(uint32_t code) {
    return 1 - 2 * (uint64_t)(code & TAPE_UNDOES);
}
