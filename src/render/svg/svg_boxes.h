// Where the frames of the unzoomed graph go. viewer/flame-svg/layout.ts does this for any zoom.
#pragma once

#include "base/array.h"
#include "query/stacks/call_tree.h"

enum {
    SVG_NARROWEST_FRAME = 1, // in pixels, by default
    SVG_NARROWEST_DASHED = 4,
    SVG_WIDEST_RUN = 24, // so that zooming into a run always magnifies it
};

// One frame, or a run of siblings that are each too narrow to draw.
struct svg_box {
    const struct call_node *node; // of a run, the first
    bool is_run;
    double x, width;
};

struct svg_boxes {
    ARRAY(struct svg_box) placed; // within the row limit; the caller frees the items
    uint32_t rows;                // the lesser of the next two
    uint32_t rows_needed, row_limit;
};

// An empty tree has no boxes. A `row_limit` of zero is chosen to suit the tree.
struct svg_boxes svg_boxes_place(const struct call_tree *tree, double width, double narrowest,
                                 uint32_t row_limit);
