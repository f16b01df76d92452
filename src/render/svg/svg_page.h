// The measures of the picture, in pixels. From the top it has a heading, a toolbar, the graph and
// a footer.
#pragma once

#include "query/comparison/change_outline.h"
#include "render/svg/svg.h"
#include "render/svg/svg_boxes.h"
#include "render/svg/svg_palette.h"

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
    const struct compared_tree *compared; // or NULL; `tree` is then its outline
    unsigned inner_width;                 // between the margins
    unsigned graph_top, graph_bottom;
    double narrowest; // the width below which frames are drawn as runs
};

static inline struct svg_colour svg_level_colour(const struct svg_page *page, int level) {
    return svg_change_colour(page->options->negates ? -level : level);
}

static inline struct svg_colour svg_frame_colour(const struct svg_page *page,
                                                 const struct call_node *node) {
    const struct svg_palette *palette = page->options->palette;
    return svg_group_colour(palette, svg_group_of(palette, node), node->name, page->tree->unit);
}
