#include "render/svg/svg.h"

#include "render/svg/svg_assets.h"
#include "render/svg/svg_captions.h"
#include "render/svg/svg_data.h"
#include "render/svg/svg_graph.h"
#include "render/svg/svg_xml.h"

#include <math.h>

static unsigned picture_width(const struct svg_options *options) {
    if (!options->width)
        return SVG_DEFAULT_WIDTH;
    if (options->width < SVG_MINIMUM_WIDTH)
        return SVG_MINIMUM_WIDTH;
    return options->width > SVG_MAXIMUM_WIDTH ? SVG_MAXIMUM_WIDTH : options->width;
}

// What fills the width is always drawn.
static double narrowest_width(struct svg_narrowest narrowest, double width) {
    if (!narrowest.given)
        return SVG_NARROWEST_FRAME;
    return fmin(narrowest.is_percent ? narrowest.value * width / 100 : narrowest.value, width - 1);
}

static struct svg_page lay_out(const struct call_tree *tree, const struct svg_options *options) {
    struct svg_page page = {tree, options, .inner_width = picture_width(options) - 2 * SVG_MARGIN};
    page.narrowest = narrowest_width(options->narrowest, page.inner_width);
    page.boxes = svg_boxes_place(tree, page.inner_width, page.narrowest, options->most_rows);
    page.graph_top = svg_heading_write(NULL, &page) + SVG_TOOLBAR_HEIGHT;
    page.graph_bottom = page.graph_top + page.boxes.rows * SVG_ROW_HEIGHT;
    return page;
}

static void write_opening(FILE *file, const struct svg_page *page) {
    unsigned width = page->inner_width + 2 * SVG_MARGIN;
    unsigned height = page->graph_bottom + SVG_FOOTER_HEIGHT;
    fprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" id=\"flame\" width=\"%u\" height=\"%u\" "
            "viewBox=\"0 0 %u %u\">\n",
            width, height, width, height);
    fputs("<title>", file);
    svg_xml_write(file, page->options->title ? page->options->title : "Flame graph");
    fputs("</title>\n", file);
    svg_xml_write_source(file, "style", svg_style);
    // Opaque, so that the dark text can be read on a dark page.
    fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", file);
}

static bool write_content(FILE *file, const struct svg_page *page, struct error *error) {
    if (!page->boxes.rows) {
        svg_empty_state_write(file, page);
        return true;
    }
    svg_hint_write(file, page);
    svg_graph_write(file, page);
    svg_footer_write(file, page);
    if (!svg_data_write(file, page, error))
        return false;
    svg_xml_write_source(file, "script", svg_script);
    return true;
}

static bool write_page(FILE *file, const struct call_tree *tree,
                       const struct compared_tree *compared, const struct svg_options *options,
                       struct error *error) {
    struct svg_page page = lay_out(tree, options);
    page.compared = compared;
    write_opening(file, &page);
    svg_heading_write(file, &page);
    bool is_whole = write_content(file, &page, error);
    fputs("</svg>\n", file);
    free(page.boxes.placed.items);
    if (fflush(file) != 0 || ferror(file))
        return error_set(error, "cannot write the flame graph: %m");
    return is_whole;
}

bool svg_write(FILE *file, const struct call_tree *tree, const struct svg_options *options,
               struct error *error) {
    return write_page(file, tree, NULL, options, error);
}

bool svg_write_compared(FILE *file, const struct compared_tree *compared,
                        const struct svg_options *options, struct error *error) {
    struct call_tree outline = change_outline(compared);
    bool is_written = write_page(file, &outline, compared, options, error);
    call_tree_clear(&outline);
    return is_written;
}
