#include "formats/json/thread_spans.h"

#include "base/map.h"
#include "base/order.h"
#include "base/quantity.h"

struct open_span {
    struct span_mark *mark; // NULL once it has ended
    uint64_t namesake;      // the next one out with the same name, as in `innermost`
};

struct pairing {
    ARRAY(struct open_span) open;
    struct map innermost; // places in `open`, from 1, by name
    int64_t spare_ends;   // how many more ends there are than beginnings
    struct span_repairs *repairs;
};

static int compare_times(const void *left_mark, const void *right_mark) {
    const struct span_mark *left = left_mark, *right = right_mark;
    int order = ORDER_OF(left->start, right->start);
    return order ? order : ORDER_OF(left->order, right->order);
}

static int compare_spans(const void *left_span, const void *right_span) {
    const struct span_mark *left = left_span, *right = right_span;
    if (left->start == right->start && left->end != right->end)
        return ORDER_OF(right->end, left->end);
    return compare_times(left, right);
}

// Of two spans with the same times, the outer is the first in the file. But some tracers, such as
// clang, write each span when it ends, and then it is the last.
static void number_marks(span_mark_array *marks) {
    bool is_by_start = true, is_by_end = true;
    const struct span_mark *previous = NULL;
    ARRAY_EACH (mark, *marks) {
        if (mark->type != MARK_WHOLE)
            continue;
        is_by_start &= !previous || previous->start < mark->start ||
                       (previous->start == mark->start && previous->end >= mark->end);
        is_by_end &= !previous || previous->end <= mark->end;
        previous = mark;
    }
    for (uint32_t index = 0; index < marks->count; index++) {
        bool is_reversed = is_by_end && !is_by_start && marks->items[index].type == MARK_WHOLE;
        marks->items[index].order = is_reversed ? UINT32_MAX - index : index;
    }
}

static void begin(struct pairing *pairing, struct span_mark *mark) {
    mark->end = UINT64_MAX;
    ARRAY_PUSH(pairing->open, {mark, map_get(&pairing->innermost, mark->name)});
    map_put(&pairing->innermost, mark->name, pairing->open.count);
}

static void end_at(struct pairing *pairing, uint64_t place, uint64_t time) {
    struct open_span *span = &pairing->open.items[place - 1];
    span->mark->end = time;
    if (span->namesake)
        map_put(&pairing->innermost, span->mark->name, span->namesake);
    else
        map_remove(&pairing->innermost, span->mark->name);
    span->mark = NULL;
    while (pairing->open.count && !pairing->open.items[pairing->open.count - 1].mark)
        pairing->open.count--;
}

// By the format an end closes the innermost span whatever its name, but a name is better evidence.
static void end(struct pairing *pairing, const struct span_mark *mark) {
    uint64_t place = mark->name ? map_get(&pairing->innermost, mark->name) : 0;
    if (!place && (!mark->name || pairing->spare_ends <= 0))
        place = pairing->open.count;
    if (place) {
        end_at(pairing, place, mark->start);
    } else {
        pairing->spare_ends--;
        pairing->repairs->stray_ends++;
    }
}

// A span without length may have its end just before its beginning.
static bool is_swapped(const struct pairing *pairing, const struct span_mark *end,
                       const struct span_mark *next) {
    return next->type == MARK_BEGIN && next->start == end->start && end->name &&
           next->name == end->name && !map_get(&pairing->innermost, end->name);
}

static void pair_marks(span_mark_array *marks, struct span_repairs *repairs) {
    struct pairing pairing = {.repairs = repairs};
    ARRAY_EACH (mark, *marks)
        pairing.spare_ends += (mark->type == MARK_END) - (mark->type == MARK_BEGIN);
    bool has_surplus = pairing.spare_ends > 0;
    for (size_t index = 0; index < marks->count; index++) {
        struct span_mark *mark = &marks->items[index];
        if (mark->type == MARK_BEGIN)
            begin(&pairing, mark);
        else if (mark->type != MARK_END)
            continue;
        else if (!has_surplus && index + 1 < marks->count && is_swapped(&pairing, mark, mark + 1))
            marks->items[++index].end = mark->start;
        else
            end(&pairing, mark);
    }
    free(pairing.open.items);
    map_clear(&pairing.innermost);
}

static void cut_overlaps(span_mark_array *spans, uint64_t last_time, struct span_repairs *repairs) {
    ARRAY(uint64_t) ends = {0}; // of the spans around the current one
    ARRAY_EACH (span, *spans) {
        while (ends.count && ends.items[ends.count - 1] <= span->start)
            ends.count--;
        uint64_t limit = ends.count ? ends.items[ends.count - 1] : last_time;
        if (span->end == UINT64_MAX) {
            repairs->unended++;
        } else if (span->end > limit) {
            repairs->overlaps++;
            repairs->overlap_time = quantity_add(repairs->overlap_time, span->end - limit);
        }
        span->end = span->end < limit ? span->end : limit;
        ARRAY_PUSH(ends, span->end);
    }
    free(ends.items);
}

void thread_spans_nest(span_mark_array *marks, uint64_t last_time, struct span_repairs *repairs) {
    if (!marks->count)
        return;
    number_marks(marks);
    qsort(marks->items, marks->count, sizeof *marks->items, compare_times);
    pair_marks(marks, repairs);
    size_t kept = 0;
    ARRAY_EACH (mark, *marks)
        if (mark->type != MARK_END)
            marks->items[kept++] = *mark;
    marks->count = kept;
    qsort(marks->items, marks->count, sizeof *marks->items, compare_spans);
    cut_overlaps(marks, last_time, repairs);
}
