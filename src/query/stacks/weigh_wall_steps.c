// Time in scopes as steps in order: a span's own time is what lies between the spans in it.
#include "base/order.h"
#include "query/events.h"
#include "query/stacks/weighing.h"

struct piece {
    uint64_t start, end; // within the range; `start` moves on as its time is given out
    uint32_t thread, context;
    uint64_t count;
};

struct sweep {
    struct profile *profile;
    const struct selection *selection;
    ARRAY(struct piece) pieces;
    ARRAY(struct piece) open;
};

static void collect(const struct trace_event *span, void *state) {
    struct sweep *sweep = state;
    const struct selection *selection = sweep->selection;
    bool starts_inside = span->time >= selection->from;
    uint64_t start = starts_inside ? span->time : selection->from;
    ARRAY_PUSH(
        sweep->pieces,
        {start, start + events_prorate(selection, span, span->duration),
         selection->trace->contexts.items[span->context].thread, span->context,
         starts_inside && context_is_scope(selection->trace, span->context) ? span->count : 0});
}

// By thread, and each before those that it encloses.
static int compare_pieces(const void *left_piece, const void *right_piece) {
    const struct piece *left = left_piece, *right = right_piece;
    if (left->thread != right->thread)
        return ORDER_OF(left->thread, right->thread);
    if (left->start != right->start)
        return ORDER_OF(left->start, right->start);
    if (left->end != right->end)
        return ORDER_OF(right->end, left->end);
    return ORDER_OF(left->context, right->context);
}

static void give_time(struct sweep *sweep, struct piece *piece, uint64_t until) {
    if (until <= piece->start)
        return;
    if (sweep->selection->contexts[piece->context])
        profile_add_at(sweep->profile, piece->start,
                       (struct profile_entry){.context = piece->context,
                                              .value = until - piece->start,
                                              .count = piece->count});
    piece->start = until;
    piece->count = 0;
}

// Ends the open spans that do not enclose `next`, or with NULL all, and opens it.
static void advance(struct sweep *sweep, const struct piece *next) {
    for (; sweep->open.count; sweep->open.count--) {
        struct piece *inner = &sweep->open.items[sweep->open.count - 1];
        if (next && next->thread == inner->thread && next->start < inner->end) {
            give_time(sweep, inner, next->start);
            inner->start = next->end > inner->start ? next->end : inner->start;
            break;
        }
        give_time(sweep, inner, inner->end);
    }
    if (next)
        ARRAY_PUSH(sweep->open, *next);
}

bool weigh_wall_steps(struct profile *profile, const struct selection *selection,
                      const struct selection *with_nested, struct error *error) {
    struct sweep sweep = {.profile = profile, .selection = selection};
    bool is_read = events_visit(with_nested, trace_find_kind(selection->trace, KIND_WALL), collect,
                                &sweep, error);
    ARRAY_SORT(sweep.pieces, compare_pieces);
    ARRAY_EACH (piece, sweep.pieces)
        advance(&sweep, piece);
    advance(&sweep, NULL);
    free(sweep.pieces.items);
    free(sweep.open.items);
    return is_read;
}
