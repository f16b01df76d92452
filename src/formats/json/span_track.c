#include "formats/json/span_track.h"

struct outer_span {
    uint64_t end;
    struct json_place place; // of what is inside it
};

struct walk {
    struct import *import;
    const struct span_track *track;
    ARRAY(struct outer_span) outer;
    uint64_t time; // of the latest edge
};

static void pass_time(struct walk *walk, uint64_t until) {
    if (walk->track->is_async && walk->outer.count && until > walk->time) {
        struct json_place place = walk->outer.items[walk->outer.count - 1].place;
        uint32_t kind = import_kind(walk->import, slice_of(KIND_ASYNC), QUANTITY_NANOSECONDS);
        struct import_sample stretch = {kind,
                                        place.root,
                                        place.context,
                                        .weight = {until - walk->time, 0},
                                        .has_time = true,
                                        .time = walk->time};
        import_sample(walk->import, &stretch);
    }
    walk->time = until;
}

static void go_to(struct walk *walk, uint64_t time) {
    for (; walk->outer.count && walk->outer.items[walk->outer.count - 1].end <= time;
         walk->outer.count--)
        pass_time(walk, walk->outer.items[walk->outer.count - 1].end);
    pass_time(walk, time);
}

static void enter(struct walk *walk, const struct span_mark *span) {
    const struct span_track *track = walk->track;
    if (span->unit && walk->outer.count) // its time stays with the span around it
        return;
    struct json_place place =
        walk->outer.count ? walk->outer.items[walk->outer.count - 1].place : track->place;
    if (span->unit)
        place.context = import_unit(walk->import, place.context,
                                    slice_of(interner_text(track->unit_names, span->unit)));
    else
        place.root = import_stack(walk->import, place.root, span->location);
    if (!track->is_async)
        import_span(walk->import, place.context, place.root, span->start, span->end - span->start);
    ARRAY_PUSH(walk->outer, {span->end, place});
}

void span_track_add(struct import *import, const struct span_track *track) {
    struct walk walk = {.import = import, .track = track};
    ARRAY_EACH (span, *track->spans) {
        go_to(&walk, span->start);
        enter(&walk, span);
    }
    go_to(&walk, UINT64_MAX);
    free(walk.outer.items);
}
