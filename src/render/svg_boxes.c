#include "render/svg_boxes.h"

static void add_box(struct svg_boxes *boxes, struct svg_box box) {
    uint32_t row = box.node->depth;
    if (row >= boxes->rows_needed)
        boxes->rows_needed = row + 1;
    if (row >= SVG_ROW_LIMIT)
        return;
    if (box.is_run && boxes->placed.count) {
        struct svg_box *last = &boxes->placed.items[boxes->placed.count - 1];
        if (last->is_run && last->node->depth == row && last->width < SVG_WIDEST_RUN) {
            last->width += box.width;
            return;
        }
    }
    ARRAY_PUSH(boxes->placed, box);
}

struct svg_boxes svg_boxes_place(const struct call_tree *tree, double width) {
    struct svg_boxes boxes = {0};
    if (!tree->node_count || !tree->nodes[0].total)
        return boxes;
    double scale = width / (double)tree->nodes[0].total;
    // For each depth, the weight to the left of the next node there.
    uint64_t *offsets = allocate_zeroed((size_t)tree->depth + 2, sizeof *offsets);
    for (uint32_t number = 0; number < tree->node_count;) {
        const struct call_node *node = &tree->nodes[number];
        uint64_t offset = offsets[node->depth];
        offsets[node->depth] = quantity_add(offset, node->total);
        offsets[node->depth + 1] = offset;
        struct svg_box box = {node, .x = (double)offset * scale, (double)node->total * scale};
        box.is_run = box.width < SVG_NARROWEST_FRAME;
        add_box(&boxes, box);
        number = box.is_run ? node->end : number + 1;
    }
    free(offsets);
    boxes.rows = boxes.rows_needed < SVG_ROW_LIMIT ? boxes.rows_needed : SVG_ROW_LIMIT;
    return boxes;
}
