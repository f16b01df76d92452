// Finds where the lines of one function went in an edit, from what each of them costs.
//
// An edit keeps the order of lines, and shifts whole runs of them by the same distance. So the best
// pairing is the one, among those that keep the order, whose pairs weigh most alike and whose shift
// changes least often. Private to this layer.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct weighed_line {
    uint32_t line;
    uint32_t partner; // set for the base's lines: the current line, or zero if it is gone
    double weight;
};

// Each side's lines ascend. `is_exact` says that the same code would weigh the same.
void lines_align(struct weighed_line *base, size_t base_count, const struct weighed_line *current,
                 size_t current_count, bool is_exact);
