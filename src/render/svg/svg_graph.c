#include "render/svg/svg_graph.h"

#include "render/svg/svg_label.h"
#include "render/svg/svg_xml.h"

#include <math.h>

#define CHARACTER_WIDTH 6.65 // of the style sheet's fixed-pitch type, rounded up

enum {
    LABEL_PADDING = 3,
    LABEL_BASELINE = 12,
    CUT_HEIGHT = 3,
};

// The script takes its measures from here, so that it cannot drift from the static picture.
static void write_settings(FILE *file, const struct svg_page *page) {
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"left", SVG_MARGIN},
        {"top", page->graph_top},
        {"width", page->inner_width},
        {"rows", page->boxes.rows},
        {"row-limit", page->boxes.row_limit},
        {"row-height", SVG_ROW_HEIGHT},
        {"toolbar-height", SVG_TOOLBAR_HEIGHT},
        {"footer-height", SVG_FOOTER_HEIGHT},
        {"character-width", CHARACTER_WIDTH},
        {"label-padding", LABEL_PADDING},
        {"narrowest", page->narrowest},
        {"widest-run", SVG_WIDEST_RUN},
        {"narrowest-dashed", SVG_NARROWEST_DASHED},
        {"decimals", quantity_decimals(page->tree->unit)},
    };
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        fprintf(file, " data-%s=\"%g\"", numbers[index].name, numbers[index].value);
    fprintf(file, " data-direction=\"%s\" data-run-fill=\"%s\" data-unit=\"%s\" data-count-name=\"",
            page->options->top_down ? "top-down" : "bottom-up", SVG_RUN_FILL,
            quantity_unit_name(page->tree->unit));
    svg_xml_write(file, page->tree->counted);
    fputs("\" data-weight-name=\"", file);
    svg_xml_write(file, page->options->count_name ? page->options->count_name : "");
    fputs("\" data-level-fills=\"", file);
    for (int level = -CHANGE_LEVELS; page->compared && level <= CHANGE_LEVELS; level++)
        fprintf(file, "%s ", svg_level_colour(page, level).text);
    fputc('"', file);
}

static unsigned row_top(const struct svg_page *page, uint32_t row) {
    uint32_t rows_above = page->options->top_down ? row : page->boxes.rows - 1 - row;
    return page->graph_top + rows_above * SVG_ROW_HEIGHT;
}

static void write_geometry(FILE *file, const struct svg_box *box, unsigned top, unsigned height) {
    // The gap between neighbours shrinks with them, so that thin frames keep their colour.
    double width = box->width - fmin(1, box->width / 4);
    fprintf(file, " x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%u\" rx=\"1.5\"",
            SVG_MARGIN + box->x, top, width, height);
}

static void write_label(FILE *file, const struct svg_box *box, unsigned top) {
    char *label = svg_label(box->node, (int)((box->width - 2 * LABEL_PADDING) / CHARACTER_WIDTH));
    if (*label) {
        fprintf(file, "<text x=\"%.2f\" y=\"%u\">", SVG_MARGIN + box->x + LABEL_PADDING,
                top + LABEL_BASELINE);
        svg_xml_write(file, label);
        fputs("</text>", file);
    }
    free(label);
}

// Marks a frame of the last row whose callees found no room.
static void write_cut(FILE *file, const struct svg_page *page, const struct svg_box *box) {
    unsigned top = row_top(page, box->node->depth);
    top = page->options->top_down ? top + SVG_ROW_HEIGHT : top - CUT_HEIGHT - 1;
    fputs("<g class=\"cut\"><rect", file);
    write_geometry(file, box, top, CUT_HEIGHT);
    fputs("/></g>", file);
}

static void write_paint(FILE *file, const struct svg_page *page, const struct svg_box *box) {
    uint32_t number = (uint32_t)(box->node - page->tree->nodes);
    if (box->is_run) {
        fputs(" fill=\"" SVG_RUN_FILL "\"", file);
    } else if (page->compared) {
        fprintf(file, " fill=\"%s\"",
                svg_level_colour(page, change_level(page->compared, number)).text);
        if (!page->compared->tree.nodes[number].total && box->width >= SVG_NARROWEST_DASHED)
            fputs(" class=\"gone\"", file);
    } else {
        fprintf(file, " fill=\"%s\"", svg_frame_colour(page, box->node).text);
    }
}

static void write_box(FILE *file, const struct svg_page *page, const struct svg_box *box) {
    const struct call_node *node = box->node;
    unsigned top = row_top(page, node->depth);
    fputs("<rect", file);
    write_geometry(file, box, top, SVG_ROW_HEIGHT - 1);
    write_paint(file, page, box);
    fputs("/>", file);
    if (!box->is_run) {
        write_label(file, box, top);
        if (node->depth == page->boxes.row_limit - 1 && node->total > node->self)
            write_cut(file, page, box);
    }
    fputc('\n', file);
}

void svg_graph_write(FILE *file, const struct svg_page *page) {
    fputs("<g id=\"graph\"", file);
    write_settings(file, page);
    fputs(">\n", file);
    for (size_t index = 0; index < page->boxes.placed.count; index++)
        write_box(file, page, &page->boxes.placed.items[index]);
    fputs("</g>\n", file);
}
