#include "record/memory/mappings.h"

#include "wire/wire.h"

static const uint64_t ADDRESS_LIMIT = 1UL << 57;

static uint64_t end_of(struct address_range range) {
    if (range.start > ADDRESS_LIMIT || range.length > ADDRESS_LIMIT)
        return range.start;
    return (range.start + range.length + WIRE_PAGE - 1) & -(uint64_t)WIRE_PAGE;
}

void mappings_clear(struct mappings *mappings) {
    free(mappings->pieces.storage);
    map_clear(&mappings->used_pages);
    *mappings = (struct mappings){0};
}

// Adds the piece to its class, or takes it away, if it is in use.
static void charge(struct mappings *mappings, const struct mapping_piece *piece, int sign) {
    if (piece->state != PIECE_USED)
        return;
    int64_t size = (int64_t)(piece->end - piece->start);
    int64_t unrequested =
        piece->end > piece->requested_end ? (int64_t)(piece->end - piece->requested_end) : 0;
    uint64_t before = map_remove(&mappings->used_pages, piece->call);
    uint64_t after = before + (uint64_t)(sign * size / WIRE_PAGE);
    if (after)
        map_put(&mappings->used_pages, piece->call, after);
    struct trace_class key = {
        .context = piece->context, .stack = piece->stack, .category = mappings->category};
    struct trace_amount amount = {(after != 0) - (before != 0),
                                  {sign * (size - unrequested), sign * size}};
    ledger_change(mappings->ledger, ledger_find(mappings->ledger, &key, ACCOUNT_PROCESS), &amount);
}

// Leaves as much room at either end as the pieces take.
static void spread(struct sorted_pieces *pieces) {
    size_t room = pieces->count + 1;
    struct mapping_piece *storage = allocate_resized(NULL, 3 * room, sizeof *storage);
    if (pieces->count)
        memcpy(storage + room, pieces->items, pieces->count * sizeof *storage);
    free(pieces->storage);
    *pieces = (struct sorted_pieces){storage + room, pieces->count, storage, storage + 3 * room};
}

// These two move the shorter side.
static void insert(struct sorted_pieces *pieces, size_t index, struct mapping_piece piece) {
    if (pieces->items == pieces->storage || pieces->items + pieces->count == pieces->storage_end)
        spread(pieces);
    size_t after = pieces->count++ - index;
    if (index < after) {
        memmove(pieces->items - 1, pieces->items, index * sizeof piece);
        pieces->items--;
    } else {
        memmove(pieces->items + index + 1, pieces->items + index, after * sizeof piece);
    }
    pieces->items[index] = piece;
}

static void erase(struct sorted_pieces *pieces, size_t first, size_t last) {
    if (last == first)
        return;
    size_t after = pieces->count - last;
    if (first < after)
        pieces->items =
            memmove(pieces->items + (last - first), pieces->items, first * sizeof *pieces->items);
    else
        memmove(pieces->items + first, pieces->items + last, after * sizeof *pieces->items);
    pieces->count -= last - first;
}

// Makes the address a boundary, and returns the index of the first piece from there on.
static size_t split_at(struct sorted_pieces *pieces, uint64_t address) {
    size_t index = ARRAY_FIRST_ABOVE(*pieces, end, address);
    if (index == pieces->count || pieces->items[index].start >= address)
        return index;
    insert(pieces, index, pieces->items[index]);
    pieces->items[index].end = pieces->items[index + 1].start = address;
    return index + 1;
}

struct piece_span {
    size_t first, last;
};

static struct piece_span isolate(struct mappings *mappings, struct address_range range) {
    size_t first = split_at(&mappings->pieces, range.start & -(uint64_t)WIRE_PAGE);
    size_t last = split_at(&mappings->pieces, end_of(range) & -(uint64_t)WIRE_PAGE);
    return (struct piece_span){first, last};
}

// Joins the pieces in and beside the span that have become alike again.
static void rejoin(struct sorted_pieces *pieces, struct piece_span span) {
    size_t kept = span.first ? span.first - 1 : 0;
    size_t last = span.last < pieces->count ? span.last + 1 : pieces->count;
    if (kept >= last)
        return;
    for (size_t index = kept + 1; index < last; index++) {
        struct mapping_piece *previous = &pieces->items[kept], *piece = &pieces->items[index];
        if (previous->end == piece->start && previous->call == piece->call &&
            previous->state == piece->state) {
            previous->end = piece->end;
            if (piece->discarded_in > previous->discarded_in)
                previous->discarded_in = piece->discarded_in;
        } else {
            pieces->items[++kept] = *piece;
        }
    }
    erase(pieces, kept + 1, last);
}

static size_t vacate(struct mappings *mappings, struct address_range range) {
    struct piece_span span = isolate(mappings, range);
    for (size_t index = span.first; index < span.last; index++)
        charge(mappings, &mappings->pieces.items[index], -1);
    erase(&mappings->pieces, span.first, span.last);
    return span.first;
}

void mappings_remove(struct mappings *mappings, struct address_range range) {
    vacate(mappings, range);
}

void mappings_add(struct mappings *mappings, struct address_range range, enum piece_state state,
                  struct mapping_caller caller) {
    struct mapping_piece piece = {.start = range.start,
                                  .end = end_of(range),
                                  .requested_end = range.start + range.length,
                                  .call = ++mappings->calls,
                                  .context = caller.context,
                                  .stack = caller.stack,
                                  .state = state};
    if (piece.start % WIRE_PAGE || piece.end <= piece.start)
        return;
    insert(&mappings->pieces, vacate(mappings, range), piece);
    charge(mappings, &piece, 1);
}

void mappings_protect(struct mappings *mappings, struct address_range range, bool is_accessible,
                      struct mapping_caller caller) {
    struct piece_span span = isolate(mappings, range);
    uint64_t call = ++mappings->calls;
    for (size_t index = span.first; index < span.last; index++) {
        struct mapping_piece *piece = &mappings->pieces.items[index];
        if (!is_accessible) {
            charge(mappings, piece, -1);
            piece->state = PIECE_RESERVED;
        } else if (piece->state == PIECE_RESERVED) {
            *piece = (struct mapping_piece){piece->start, piece->end, range.start + range.length,
                                            call,         0,          caller.context,
                                            caller.stack, PIECE_USED};
            charge(mappings, piece, 1);
        }
    }
    rejoin(&mappings->pieces, span);
}

void mappings_discard(struct mappings *mappings, struct address_range range, uint64_t round) {
    struct piece_span span = isolate(mappings, range);
    for (size_t index = span.first; index < span.last; index++) {
        struct mapping_piece *piece = &mappings->pieces.items[index];
        if (piece->state == PIECE_RESERVED)
            continue;
        charge(mappings, piece, -1);
        piece->state = PIECE_DISCARDED;
        piece->discarded_in = round;
        mappings->has_discarded = true;
    }
    rejoin(&mappings->pieces, span);
}

void mappings_refill(struct mappings *mappings, struct address_range range, uint64_t round) {
    struct piece_span span = isolate(mappings, range);
    for (size_t index = span.first; index < span.last; index++) {
        struct mapping_piece *piece = &mappings->pieces.items[index];
        if (piece->state == PIECE_DISCARDED && piece->discarded_in < round) {
            piece->state = PIECE_USED;
            charge(mappings, piece, 1);
        }
    }
    rejoin(&mappings->pieces, span);
}

void mappings_begin_move(struct mappings *mappings, struct address_range range, bool old_stays,
                         piece_array *moving) {
    mappings_undo_move(mappings, moving);
    struct piece_span span = isolate(mappings, range);
    if (old_stays) {
        // An empty piece carries the state over, and counts for nothing.
        if (span.last > span.first)
            ARRAY_PUSH(*moving, {.state = mappings->pieces.items[span.first].state});
        rejoin(&mappings->pieces, span);
        return;
    }
    for (size_t index = span.first; index < span.last; index++)
        ARRAY_PUSH(*moving, mappings->pieces.items[index]);
    erase(&mappings->pieces, span.first, span.last);
}

void mappings_end_move(struct mappings *mappings, piece_array *moving, struct address_range range,
                       struct mapping_caller caller) {
    ARRAY_EACH (piece, *moving)
        if (piece->end)
            charge(mappings, piece, -1);
    if (moving->count)
        mappings_add(mappings, range,
                     moving->items[0].state == PIECE_RESERVED ? PIECE_RESERVED : PIECE_USED,
                     caller);
    else
        mappings_remove(mappings, range);
    moving->count = 0;
}

void mappings_undo_move(struct mappings *mappings, piece_array *moving) {
    ARRAY_EACH (piece, *moving) {
        struct address_range range = {piece->start, piece->end - piece->start};
        if (range.length)
            insert(&mappings->pieces, vacate(mappings, range), *piece);
    }
    moving->count = 0;
}
