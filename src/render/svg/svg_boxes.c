#include "render/svg/svg_boxes.h"

enum {
    LOWEST_ROW_LIMIT = 36,  // about what a laptop's window holds
    HIGHEST_ROW_LIMIT = 60, // more would push the root off any screen or page
    HEADROOM_ROWS = 4,
    NOTABLE_FRACTION = 50,
};

// A few thin spires would otherwise make most of the picture blank, so only frames with a notable
// part of the total earn more rows.
static uint32_t choose_row_limit(const struct call_tree *tree) {
    uint32_t limit = LOWEST_ROW_LIMIT;
    for (uint32_t number = 0; number < tree->node_count; number++) {
        const struct call_node *node = &tree->nodes[number];
        bool is_notable = node->total >= tree->nodes[0].total / NOTABLE_FRACTION;
        if (is_notable && node->depth + 1 + HEADROOM_ROWS > limit)
            limit = node->depth + 1 + HEADROOM_ROWS;
    }
    return limit < HIGHEST_ROW_LIMIT ? limit : HIGHEST_ROW_LIMIT;
}

static void add_box(struct svg_boxes *boxes, struct svg_box box) {
    uint32_t row = box.node->depth;
    if (row >= boxes->rows_needed)
        boxes->rows_needed = row + 1;
    if (row >= boxes->row_limit)
        return;
    if (box.is_run && boxes->placed.count) {
        struct svg_box *last = &boxes->placed.items[boxes->placed.count - 1];
        if (last->is_run && last->node->depth == row && box.x - last->x < SVG_WIDEST_RUN) {
            last->width = box.x + box.width - last->x;
            return;
        }
    }
    ARRAY_PUSH(boxes->placed, box);
}

struct svg_boxes svg_boxes_place(const struct call_tree *tree, double width, double narrowest,
                                 uint32_t row_limit) {
    struct svg_boxes boxes = {0};
    if (!tree->node_count || !tree->nodes[0].total)
        return boxes;
    boxes.row_limit = row_limit ? row_limit : choose_row_limit(tree);
    double scale = width / (double)tree->nodes[0].total;
    // For each depth, the weight to the left of the next node there.
    uint64_t *offsets = allocate_zeroed((size_t)tree->depth + 2, sizeof *offsets);
    for (uint32_t number = 0; number < tree->node_count;) {
        const struct call_node *node = &tree->nodes[number];
        uint64_t lead = tree->leads ? tree->leads[number] : 0;
        uint64_t offset = quantity_add(offsets[node->depth], lead);
        offsets[node->depth] = quantity_add(offset, node->total);
        offsets[node->depth + 1] = offset;
        struct svg_box box = {node, .x = (double)offset * scale, (double)node->total * scale};
        box.is_run = box.width < narrowest;
        add_box(&boxes, box);
        number = box.is_run ? node->end : number + 1;
    }
    free(offsets);
    boxes.rows = boxes.rows_needed < boxes.row_limit ? boxes.rows_needed : boxes.row_limit;
    return boxes;
}
