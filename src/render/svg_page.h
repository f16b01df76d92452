// The measures of the picture, in pixels. From the top it has a heading, a toolbar, the graph and
// a footer.
#pragma once

#include "render/svg.h"
#include "render/svg_boxes.h"

enum {
    SVG_MARGIN = 20,
    SVG_TOOLBAR_HEIGHT = 38,
    SVG_ROW_HEIGHT = 17,
    SVG_FOOTER_HEIGHT = 46,
};

struct svg_page {
    const struct call_tree *tree;
    const struct svg_options *options;
    struct svg_boxes boxes;
    unsigned inner_width; // between the margins
    unsigned graph_top, graph_bottom;
};
