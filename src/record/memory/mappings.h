// The anonymous mappings that a program has made, page by page, and who is charged for each part.
#pragma once

#include "record/memory/ledger.h"

enum piece_state {
    PIECE_RESERVED,
    PIECE_USED,      // the only state that counts as memory
    PIECE_DISCARDED, // by MADV_DONTNEED: touching it makes it used again, with no call to see
};

struct mapping_piece {
    uint64_t start, end;
    uint64_t requested_end; // of the call that it came from
    uint64_t call;          // numbers that call, which counts as one block while any part is used
    uint64_t discarded_in;  // the round of the merge
    uint32_t context, stack;
    enum piece_state state;
};

typedef ARRAY(struct mapping_piece) piece_array;

// Without overlap. There is room at both ends, since the kernel hands out addresses downward.
struct sorted_pieces {
    struct mapping_piece *items;
    size_t count;
    struct mapping_piece *storage, *storage_end;
};

struct address_range {
    uint64_t start, length;
};

// Zeroed, apart from the first two, it is empty.
struct mappings {
    struct ledger *ledger;
    uint32_t category;
    struct sorted_pieces pieces;
    struct map used_pages; // by call
    uint64_t calls;
    bool has_discarded;
};

struct mapping_caller {
    uint32_t context, stack;
};

void mappings_clear(struct mappings *mappings);

void mappings_add(struct mappings *mappings, struct address_range range, enum piece_state state,
                  struct mapping_caller caller);
void mappings_remove(struct mappings *mappings, struct address_range range);
void mappings_protect(struct mappings *mappings, struct address_range range, bool is_accessible,
                      struct mapping_caller caller);
void mappings_discard(struct mappings *mappings, struct address_range range, uint64_t round);

// The range was seen to be resident before `round` began. What was discarded by then is used again.
void mappings_refill(struct mappings *mappings, struct address_range range, uint64_t round);

// mremap in two steps, because other threads may be given the old addresses in between. The first
// moves the pieces to `moving`, where they still count; one of the other two must follow.
void mappings_begin_move(struct mappings *mappings, struct address_range range, bool old_stays,
                         piece_array *moving);
void mappings_end_move(struct mappings *mappings, piece_array *moving, struct address_range range,
                       struct mapping_caller caller);
void mappings_undo_move(struct mappings *mappings, piece_array *moving);
