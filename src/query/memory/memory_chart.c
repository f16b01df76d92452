#include "query/memory/memory_chart.h"

#include "query/kinds.h"
#include "query/memory/tape_player.h"
#include "query/parallel.h"
#include "query/timeline/levels.h"

enum {
    LEAD_STRETCHES = 8 // the changes before the range are played in so many pieces
};

struct chart_painter {
    const struct tape_player *player;
    struct memory_chart *chart;
    struct tape_stretch *stretches; // the lead, and then one for each column
    size_t stretch_count, category_count;
    uint64_t *sums; // by stretch, then before and after its top, then by category
};

static void cut_stretches(struct chart_painter *painter) {
    const struct tape_track *track = painter->player->track;
    const struct columns *columns = &painter->chart->columns;
    size_t lead = tape_position(track, columns->start), position = 0;
    for (size_t number = 0; number < painter->stretch_count; number++) {
        size_t end = lead * (number + 1) / LEAD_STRETCHES;
        if (number + 1 == painter->stretch_count)
            end = tape_position(track, painter->player->selection->to);
        else if (number >= LEAD_STRETCHES)
            end = tape_position(track,
                                columns->start + (number + 1 - LEAD_STRETCHES) * columns->step);
        end = end > position ? end : position;
        painter->stretches[number] = (struct tape_stretch){.first = position, .end = end};
        position = end;
    }
}

static uint64_t *paint_total(const struct chart_painter *painter, enum trace_measure measure) {
    uint64_t *values = allocate_zeroed(painter->chart->columns.count, sizeof *values), level = 0;
    for (size_t number = 0; number < painter->stretch_count; number++) {
        const struct tape_stretch *stretch = &painter->stretches[number];
        if (number >= LEAD_STRETCHES)
            values[number - LEAD_STRETCHES] =
                positive_part(level + (uint64_t)stretch->rise[measure]);
        level += stretch->change[measure];
    }
    return values;
}

static uint64_t *sums_of(const struct chart_painter *painter, size_t stretch, bool is_after_top) {
    return painter->sums + (2 * stretch + is_after_top) * painter->category_count;
}

// It sums on the side, or neighbouring columns would have two processors fight over a cache line.
static void sum_categories(size_t number, void *state) {
    const struct chart_painter *painter = state;
    const struct tape_stretch *stretch = &painter->stretches[number];
    enum trace_measure measure = painter->chart->stacked;
    size_t top = stretch->top[measure], count = painter->category_count;
    uint64_t *sums = allocate_zeroed(2 * count, sizeof *sums);
    tape_player_add_categories(painter->player, stretch->first, top, measure, sums);
    tape_player_add_categories(painter->player, top, stretch->end, measure, sums + count);
    memcpy(sums_of(painter, number, false), sums, 2 * count * sizeof *sums);
    free(sums);
}

static uint64_t *paint_layer(const struct chart_painter *painter, size_t category) {
    uint64_t *values = allocate_zeroed(painter->chart->columns.count, sizeof *values), level = 0;
    for (size_t number = 0; number < painter->stretch_count; number++) {
        level += sums_of(painter, number, false)[category];
        if (number >= LEAD_STRETCHES)
            values[number - LEAD_STRETCHES] = positive_part(level);
        level += sums_of(painter, number, true)[category];
    }
    return values;
}

// The category that is not played gets what the others leave of the total.
static void sum_remainder(const struct chart_painter *painter, size_t category) {
    enum trace_measure measure = painter->chart->stacked;
    for (size_t number = 0; number < painter->stretch_count; number++) {
        uint64_t *before = sums_of(painter, number, false), *after = sums_of(painter, number, true);
        uint64_t rise = (uint64_t)painter->stretches[number].rise[measure];
        uint64_t fall = painter->stretches[number].change[measure] - rise;
        for (size_t other = 0; other < painter->category_count; other++) {
            rise -= before[other];
            fall -= after[other];
        }
        before[category] = rise;
        after[category] = fall;
    }
}

// The category with the most families is taken to be the busiest, and is not played. The player is
// of no use afterwards.
static void paint_layers(struct chart_painter *painter) {
    const struct tape_player *player = painter->player;
    const struct trace *trace = player->selection->trace;
    const struct trace_class *families = player->tape->families.items;
    size_t *counts = allocate_zeroed(painter->category_count, sizeof *counts);
    size_t busiest = 0, shown = 0;
    for (size_t family = 1; family < player->tape->families.count; family++)
        counts[families[family].category] += player->is_selected[family];
    for (size_t row = 0; row < painter->category_count; row++) {
        busiest = counts[row] > counts[busiest] ? row : busiest;
        shown += counts[row] > 0;
    }
    for (size_t family = 1; family < player->tape->families.count; family++)
        player->is_selected[family] &= families[family].category != busiest;
    painter->sums =
        allocate_zeroed(2 * painter->stretch_count, painter->category_count * sizeof(uint64_t));
    if (shown > 1)
        parallel_run(painter->stretch_count, player->track->codes.count, sum_categories, painter);
    sum_remainder(painter, busiest);
    for (size_t row = 0; row < painter->category_count; row++)
        if (counts[row])
            ARRAY_PUSH(
                painter->chart->layers,
                {trace_text(trace, trace->categories.items[row].name), paint_layer(painter, row)});
    free(painter->sums);
    free(counts);
}

static void paint(struct memory_chart *chart, const struct tape_player *player) {
    struct chart_painter painter = {player, chart,
                                    .stretch_count = LEAD_STRETCHES + chart->columns.count,
                                    .category_count = player->selection->trace->categories.count};
    painter.stretches = allocate_zeroed(painter.stretch_count, sizeof *painter.stretches);
    cut_stretches(&painter);
    tape_player_measure(player, painter.stretches, painter.stretch_count);
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (measure_with_stacks(player->selection, measure) == measure)
            chart->totals[measure] = paint_total(&painter, measure);
    paint_layers(&painter);
    free(painter.stretches);
}

static bool paint_resident(struct memory_chart *chart, const struct selection *selection,
                           struct error *error) {
    struct levels levels;
    bool made = levels_of_resident(&levels, selection, &chart->columns, error);
    ARRAY_EACH (line, levels.lines) {
        chart->totals[MEASURE_BACKING] = line->high;
        line->high = NULL;
    }
    levels_clear(&levels);
    return made;
}

bool memory_chart_make(struct memory_chart *chart, const struct selection *selection,
                       enum trace_measure measure, size_t columns, struct error *error) {
    *chart = (struct memory_chart){.columns = columns_of(selection, columns),
                                   .stacked = measure_with_stacks(selection, measure)};
    struct tape_player player;
    bool made = tape_player_make(&player, selection, error);
    if (made && kind_is_recorded(selection->trace, KIND_PEAK))
        paint(chart, &player);
    tape_player_clear(&player);
    return made &&
           (selection->account == ACCOUNT_REGIONS || paint_resident(chart, selection, error));
}

void memory_chart_clear(struct memory_chart *chart) {
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
        free(chart->totals[measure]);
    ARRAY_EACH (layer, chart->layers)
        free(layer->values);
    free(chart->layers.items);
    *chart = (struct memory_chart){0};
}

bool memory_peak_find(struct memory_peak *peak, const struct selection *selection,
                      enum trace_measure measure, struct error *error) {
    *peak = (struct memory_peak){.measure = measure_with_stacks(selection, measure)};
    if (!kind_check(selection->trace, KIND_PEAK, error))
        return false;
    struct tape_player player;
    bool found = tape_player_make(&player, selection, error);
    if (found) {
        struct tape_peak highest = tape_player_peak(&player, peak->measure);
        peak->bytes = positive_part((uint64_t)highest.bytes);
        peak->time = highest.time;
    }
    tape_player_clear(&player);
    return found;
}
