#include "query/comparison/line_alignment.h"

#include "base/allocate.h"
#include "base/map.h"

#include <math.h>

enum {
    MOST_PAIRS = 1 << 22 // beyond this, a function is taken to have moved as a whole
};

// In shares of the function's weight. A light line follows its neighbours' shift, but only an exact
// match lets it start one of its own.
static const double PAIR_GAIN = 0.01, SHIFT_COST = 0.05, EXACT_GAIN = 0.1;

// The best pairing that ends in one pair of lines. Cells are numbered from 1; cell 0 pairs nothing.
struct cell {
    double score;
    uint32_t previous;
};

static double sum(const struct weighed_line *lines, size_t count) {
    double total = 0;
    for (size_t index = 0; index < count; index++)
        total += lines[index].weight;
    return fmax(total, 1);
}

// By share as well as by weight, so that a function that got slower throughout still pairs up.
static double gain(double base, double current, const double totals[2], bool is_exact) {
    double lighter = fmin(base, current), likeness = lighter / fmax(fmax(base, current), 1);
    return PAIR_GAIN + fmin(base / totals[0], current / totals[1]) +
           lighter * likeness / fmax(totals[0], totals[1]) + (is_exact ? EXACT_GAIN * likeness : 0);
}

static uint32_t better(const struct cell *cells, uint32_t one, uint32_t other) {
    return cells[other].score > cells[one].score ? other : one;
}

static void pair_in_order(struct weighed_line *base, size_t rows,
                          const struct weighed_line *current, size_t columns, bool is_exact) {
    const double totals[2] = {sum(base, rows), sum(current, columns)};
    struct cell *cells = allocate_zeroed(rows * columns + 1, sizeof *cells);
    uint32_t *best_before = allocate_zeroed(columns + 1, sizeof *best_before); // in earlier rows
    struct map best_by_shift = {0};
    for (size_t row = 0; row < rows; row++) {
        uint32_t first = (uint32_t)(row * columns + 1);
        for (uint32_t column = 0; column < columns; column++) {
            uint64_t shift = (uint64_t)current[column].line - base[row].line;
            uint32_t alike = (uint32_t)map_get(&best_by_shift, shift);
            struct cell cell = {cells[best_before[column]].score - SHIFT_COST, best_before[column]};
            if ((alike || !shift) && cells[alike].score >= cell.score)
                cell = (struct cell){cells[alike].score, alike};
            cell.score += gain(base[row].weight, current[column].weight, totals, is_exact);
            cells[first + column] = cell;
            map_put(&best_by_shift, shift, first + column);
        }
        for (uint32_t column = 0; column < columns; column++)
            best_before[column + 1] = better(
                cells, better(cells, best_before[column + 1], best_before[column]), first + column);
    }
    for (uint32_t cell = best_before[columns]; cell; cell = cells[cell].previous)
        base[(cell - 1) / columns].partner = current[(cell - 1) % columns].line;
    map_clear(&best_by_shift);
    free(best_before);
    free(cells);
}

// Statements that changed places.
static void pair_equal_weights(struct weighed_line *base, size_t base_count,
                               const struct weighed_line *current, size_t current_count) {
    struct map taken = {0};
    for (size_t row = 0; row < base_count; row++)
        map_put(&taken, base[row].partner, true);
    for (size_t row = 0; row < base_count; row++)
        for (size_t column = 0; column < current_count && !base[row].partner; column++)
            if (base[row].weight == current[column].weight &&
                !map_get(&taken, current[column].line)) {
                base[row].partner = current[column].line;
                map_put(&taken, current[column].line, true);
            }
    map_clear(&taken);
}

// Where the same lines are busy, a cost that went from one to another is a change, not a move.
static bool have_same_lines(const struct weighed_line *base, size_t base_count,
                            const struct weighed_line *current, size_t current_count) {
    for (size_t row = 0; base_count == current_count && row < base_count; row++)
        if (base[row].line != current[row].line)
            return false;
    return base_count == current_count;
}

void lines_align(struct weighed_line *base, size_t base_count, const struct weighed_line *current,
                 size_t current_count, bool is_exact) {
    if (!base_count || !current_count)
        return;
    if (base_count * current_count > MOST_PAIRS ||
        have_same_lines(base, base_count, current, current_count)) {
        for (size_t row = 0; row < base_count; row++)
            base[row].partner = base[row].line - base[0].line + current[0].line;
        return;
    }
    pair_in_order(base, base_count, current, current_count, is_exact);
    if (is_exact)
        pair_equal_weights(base, base_count, current, current_count);
}
