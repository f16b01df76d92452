#include "render/annotation/jump_arrows.h"

#include "base/order.h"

// The sides of a cell that a line touches.
enum {
    UP = 1,
    DOWN = 2,
    LEFT = 4,
    RIGHT = 8,
};

struct arrow_row {
    uint8_t cells[ARROWS_MOST_LANES]; // the first is nearest to the instruction
    uint8_t direction;                // of a jump without a lane
    bool is_target;
};

// All the jumps to one block.
struct arrow {
    uint32_t block, top, bottom;
    bool was_taken;
    size_t lane;
};

static int compare_arrows(const void *left_arrow, const void *right_arrow) {
    const struct arrow *left = left_arrow, *right = right_arrow;
    if (left->was_taken != right->was_taken)
        return left->was_taken ? -1 : 1;
    uint32_t left_span = left->bottom - left->top, right_span = right->bottom - right->top;
    if (left_span != right_span)
        return ORDER_OF(left_span, right_span);
    return ORDER_OF(left->block, right->block);
}

static bool is_drawn(const struct annotated_edge *edge) {
    return edge->type != EDGE_FALL && edge->to != ANNOTATION_NONE;
}

static uint32_t source_of(const struct annotation *annotation, const struct annotated_edge *edge) {
    const struct annotated_block *block = &annotation->blocks.items[edge->from];
    return block->first + block->length - 1;
}

// One for each block, in the order in which they get lanes.
static struct arrow *gather(const struct annotation *annotation) {
    struct arrow *all = allocate_zeroed(annotation->blocks.count, sizeof *all);
    for (uint32_t block = 0; block < annotation->blocks.count; block++) {
        uint32_t first = annotation->blocks.items[block].first;
        all[block] = (struct arrow){block, first, first, false, ARROWS_MOST_LANES};
    }
    ARRAY_EACH (edge, annotation->edges) {
        if (!is_drawn(edge))
            continue;
        struct arrow *arrow = &all[edge->to];
        uint32_t source = source_of(annotation, edge);
        arrow->top = source < arrow->top ? source : arrow->top;
        arrow->bottom = source > arrow->bottom ? source : arrow->bottom;
        arrow->was_taken |= edge->count || annotation->blocks.items[edge->from].value;
    }
    qsort(all, annotation->blocks.count, sizeof *all, compare_arrows);
    return all;
}

static bool is_free(const struct jump_arrows *arrows, const struct arrow *arrow, size_t lane) {
    for (uint32_t row = arrow->top; row <= arrow->bottom; row++)
        if (arrows->rows[row].cells[lane])
            return false;
    return true;
}

static void take_lane(struct jump_arrows *arrows, struct arrow *arrow, size_t most_lanes) {
    size_t lane = 0;
    while (lane < most_lanes && !is_free(arrows, arrow, lane))
        lane++;
    if (lane == most_lanes || arrow->top == arrow->bottom)
        return;
    arrow->lane = lane;
    arrows->lanes = lane < arrows->lanes ? arrows->lanes : lane + 1;
    for (uint32_t row = arrow->top; row <= arrow->bottom; row++)
        arrows->rows[row].cells[lane] =
            (row > arrow->top ? UP : 0) | (row < arrow->bottom ? DOWN : 0);
}

static void connect_row(struct arrow_row *row, size_t lane) {
    row->cells[lane] |= RIGHT;
    while (lane--)
        row->cells[lane] |= LEFT | RIGHT;
}

struct jump_arrows jump_arrows_make(const struct annotation *annotation, size_t most_lanes) {
    struct jump_arrows arrows = {
        .rows = allocate_zeroed(annotation->instructions.count, sizeof *arrows.rows)};
    struct arrow *all = gather(annotation);
    size_t *lane_of = allocate_zeroed(annotation->blocks.count, sizeof *lane_of);
    for (struct arrow *arrow = all; arrow < all + annotation->blocks.count; arrow++) {
        take_lane(&arrows, arrow, most_lanes < ARROWS_MOST_LANES ? most_lanes : ARROWS_MOST_LANES);
        lane_of[arrow->block] = arrow->lane;
    }
    ARRAY_EACH (edge, annotation->edges) {
        if (!is_drawn(edge))
            continue;
        uint32_t source = source_of(annotation, edge);
        uint32_t target = annotation->blocks.items[edge->to].first;
        arrows.rows[target].is_target = true;
        if (lane_of[edge->to] == ARROWS_MOST_LANES) {
            arrows.rows[source].direction |= target > source ? DOWN : UP;
            continue;
        }
        connect_row(&arrows.rows[source], lane_of[edge->to]);
        connect_row(&arrows.rows[target], lane_of[edge->to]);
    }
    free(lane_of);
    free(all);
    return arrows;
}

void jump_arrows_clear(struct jump_arrows *arrows) {
    free(arrows->rows);
    *arrows = (struct jump_arrows){0};
}

static struct arrow_text draw(const struct jump_arrows *arrows, const struct arrow_row *row) {
    static const char *const lines[] = {" ", "│", "│", "│", "─", "┘", "┐", "┤",
                                        "─", "└", "┌", "├", "─", "┴", "┬", "┼"};
    static const char *const directions[] = {[UP] = "↑", [DOWN] = "↓", [UP | DOWN] = "↕"};
    struct arrow_text result;
    char *end = result.text;
    for (size_t lane = arrows->lanes; lane--;)
        end = stpcpy(end, lines[row->cells[lane]]);
    const char *head = lines[row->cells[0] & RIGHT];
    stpcpy(end, row->is_target ? ">" : row->direction ? directions[row->direction] : head);
    return result;
}

struct arrow_text jump_arrows_at(const struct jump_arrows *arrows, size_t instruction) {
    return draw(arrows, &arrows->rows[instruction]);
}

struct arrow_text jump_arrows_above(const struct jump_arrows *arrows, size_t instruction) {
    struct arrow_row row = {0};
    for (size_t lane = 0; lane < arrows->lanes; lane++)
        row.cells[lane] = arrows->rows[instruction].cells[lane] & UP;
    return draw(arrows, &row);
}
