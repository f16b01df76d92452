#include "query/memory/series.h"

#include "base/order.h"
#include "query/memory/tape_player.h"
#include "query/summaries.h"

// A line is filled in only when it changes, so a change costs the same however many there are.
struct pen {
    uint64_t *values;
    uint64_t level; // wraps rather than overflows, and is read as signed
    size_t bucket;  // the last that has a value
};

struct plotter {
    const struct trace *trace;
    const struct series *series;
    struct pen total;
    struct pen *pens; // by category
};

static void mark(struct pen *pen) {
    if ((int64_t)pen->level > (int64_t)pen->values[pen->bucket])
        pen->values[pen->bucket] = pen->level;
}

static inline void draw(const struct plotter *plotter, struct pen *pen, size_t bucket,
                        uint64_t bytes) {
    if (!pen->values)
        pen->values = allocate_zeroed(plotter->series->bucket_count, sizeof *pen->values);
    while (pen->bucket < bucket) {
        pen->bucket++;
        mark(pen);
    }
    pen->level += bytes;
    mark(pen);
}

static struct pen *pen_of(const struct plotter *plotter, uint32_t class) {
    return &plotter->pens[plotter->trace->classes.items[class].category];
}

// Times are rounded down and a unit's memory can outlast it, so a change may lie outside.
static size_t bucket_of(const struct series *series, uint64_t time) {
    uint64_t bucket = time > series->start ? (time - series->start) / series->step : 0;
    return bucket < series->bucket_count ? bucket : series->bucket_count - 1;
}

static void add_change(const struct replay_change *change, void *state) {
    struct plotter *plotter = state;
    size_t bucket = bucket_of(plotter->series, change->time);
    draw(plotter, &plotter->total, bucket, (uint64_t)change->bytes);
    draw(plotter, pen_of(plotter, change->class), bucket, (uint64_t)change->bytes);
}

static bool plot(struct plotter *plotter, struct replay *replay, const struct selection *selection,
                 struct error *error) {
    if (!replay_go_to(replay, selection->from, error))
        return false;
    draw(plotter, &plotter->total, 0, replay->total);
    for (uint32_t class = 1; class < plotter->trace->classes.count; class ++)
        if (replay_held(replay, class).bytes)
            draw(plotter, pen_of(plotter, class), 0, replay_held(replay, class).bytes);
    return replay_visit(replay, selection->to, add_change, plotter, error);
}

static void plot_bucket(struct plotter *plotter, const struct tape_player *player, size_t bucket,
                        struct tape_stretch stretch, enum trace_measure measure) {
    const struct tape *tape = player->tape;
    for (size_t position = stretch.first; position < stretch.end; position++) {
        uint32_t code = player->track->codes.items[position];
        const struct tape_move *move = tape_move_of(tape, code);
        if (!player->is_selected[move->family])
            continue;
        uint64_t bytes = tape_sign_of(code) * (uint64_t)move->amount.bytes[measure];
        draw(plotter, &plotter->total, bucket, bytes);
        draw(plotter, &plotter->pens[tape->families.items[move->family].category], bucket, bytes);
    }
}

static void plot_tape(struct plotter *plotter, const struct tape_player *player,
                      enum trace_measure measure) {
    const struct series *series = plotter->series;
    size_t count = plotter->trace->categories.count;
    struct tape_stretch stretch = {.end = tape_position(player->track, player->selection->from)};
    uint64_t *held = allocate_zeroed(count, sizeof *held), total = 0;
    tape_player_add_categories(player, 0, stretch.end, measure, held);
    for (size_t category = 0; category < count; category++) {
        total += held[category];
        if (held[category])
            draw(plotter, &plotter->pens[category], 0, held[category]);
    }
    draw(plotter, &plotter->total, 0, total);
    free(held);
    for (size_t bucket = 0; bucket < series->bucket_count; bucket++) {
        bool is_last = bucket + 1 == series->bucket_count;
        stretch.first = stretch.end;
        stretch.end =
            tape_position(player->track, is_last ? player->selection->to
                                                 : series->start + (bucket + 1) * series->step);
        plot_bucket(plotter, player, bucket, stretch, measure);
    }
}

static bool plot_changes(struct plotter *plotter, const struct selection *selection,
                         enum trace_measure measure, struct error *error) {
    if (summaries_tape(selection->trace)) {
        struct tape_player player;
        bool has_tape = tape_player_make(&player, selection, error);
        if (has_tape)
            plot_tape(plotter, &player, measure);
        tape_player_clear(&player);
        return has_tape;
    }
    struct replay replay = replay_make(selection, REPLAY_LIVE, measure);
    bool plotted = !replay.index.blocks.count || plot(plotter, &replay, selection, error);
    replay_clear(&replay);
    return plotted;
}

static struct series_line finish_line(const struct plotter *plotter, struct pen *pen,
                                      const char *category) {
    draw(plotter, pen, plotter->series->bucket_count - 1, 0);
    uint64_t peak = 0;
    for (size_t bucket = 0; bucket < plotter->series->bucket_count; bucket++)
        peak = pen->values[bucket] > peak ? pen->values[bucket] : peak;
    return (struct series_line){category, pen->values, peak};
}

static int compare_lines(const void *left_line, const void *right_line) {
    const struct series_line *left = left_line, *right = right_line;
    if (left->peak != right->peak)
        return ORDER_OF(right->peak, left->peak);
    return strcmp(left->category, right->category);
}

static void finish_lines(struct series *series, struct plotter *plotter) {
    const struct trace *trace = plotter->trace;
    series->total = finish_line(plotter, &plotter->total, NULL);
    for (size_t row = 0; row < trace->categories.count; row++) {
        struct pen *pen = &plotter->pens[row];
        if (!pen->values)
            continue;
        struct series_line line =
            finish_line(plotter, pen, trace_text(trace, trace->categories.items[row].name));
        if (line.peak)
            ARRAY_PUSH(series->categories, line);
        else
            free(line.values);
    }
    ARRAY_SORT(series->categories, compare_lines);
}

static struct series lay_out(const struct selection *selection, size_t buckets) {
    uint64_t start = selection->from > selection->start ? selection->from : selection->start;
    uint64_t end = selection->to < selection->end ? selection->to : selection->end;
    uint64_t length = end > start ? end - start : 1;
    uint64_t step = (length - 1) / buckets + 1;
    return (struct series){start, end > start ? end : start, step,
                           .bucket_count = (length - 1) / step + 1};
}

bool series_make(struct series *series, const struct selection *selection,
                 enum trace_measure measure, size_t buckets, struct error *error) {
    const struct trace *trace = selection->trace;
    *series = lay_out(selection, buckets);
    struct plotter plotter = {trace, series,
                              .pens = allocate_zeroed(trace->categories.count, sizeof(struct pen))};
    plotter.total.values = allocate_zeroed(series->bucket_count, sizeof(uint64_t));
    bool plotted = plot_changes(&plotter, selection, measure, error);
    finish_lines(series, &plotter);
    free(plotter.pens);
    return plotted;
}

void series_clear(struct series *series) {
    ARRAY_EACH (line, series->categories)
        free(line->values);
    free(series->categories.items);
    free(series->total.values);
    *series = (struct series){0};
}
