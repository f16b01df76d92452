#include "render/svg/svg_captions.h"

#include "base/text.h"
#include "render/svg/svg_xml.h"

// The reader's font is not known, so widths are generous averages for the style sheet's sizes.
#define TITLE_CHARACTER_WIDTH 11.0
#define SUBTITLE_CHARACTER_WIDTH 6.8
#define SMALL_CHARACTER_WIDTH 6.2

enum {
    HEADING_PADDING = 10,
    TITLE_HEIGHT = 26,
    SUBTITLE_HEIGHT = 21,
    NOTE_HEIGHT = 17,
    NOTE_INDENT = 10,
    NOTE_GAP = 4,
    SWATCH_SIZE = 11,
    LEGEND_GAP = 14,
    FOOTER_BASELINE = 26,
};

static void write_cut_line(FILE *file, const char *id, unsigned baseline, const char *text,
                           double columns) {
    if (!file)
        return;
    char *printable = text_printable(text);
    char *line = text_cut(printable, (size_t)columns);
    fprintf(file, "<text id=\"%s\" x=\"%d\" y=\"%u\">", id, SVG_MARGIN, baseline);
    svg_xml_write(file, line);
    fputs("</text>\n", file);
    free(line);
    free(printable);
}

// The bytes of the first line, which ends after a space if it can.
static size_t line_length(const char *text, size_t columns) {
    const char *next = text, *after_space = NULL;
    for (size_t used = 0; *next && used < columns; used++)
        if (text_next(&next) == ' ')
            after_space = next;
    return (size_t)((*next && after_space ? after_space : next) - text);
}

static void write_note_line(FILE *file, unsigned baseline, const char *text, size_t length) {
    char *line = allocate_format("%.*s", (int)length, text);
    fprintf(file, "<rect x=\"%d\" y=\"%u\" width=\"3\" height=\"%d\" fill=\"#e3a008\"/>",
            SVG_MARGIN, baseline - NOTE_HEIGHT + NOTE_GAP, NOTE_HEIGHT);
    fprintf(file, "<text class=\"note\" x=\"%d\" y=\"%u\">", SVG_MARGIN + NOTE_INDENT, baseline);
    svg_xml_write(file, line);
    fputs("</text>\n", file);
    free(line);
}

// A note is wrapped rather than cut, since its end often says what to do. Returns its baseline.
static unsigned write_note(FILE *file, const struct svg_page *page, unsigned baseline,
                           const char *note) {
    size_t columns = (size_t)((page->inner_width - NOTE_INDENT) / SMALL_CHARACTER_WIDTH);
    for (size_t length; *note; note += length) {
        length = line_length(note, columns);
        baseline += NOTE_HEIGHT;
        if (file)
            write_note_line(file, baseline, note, length);
    }
    return baseline;
}

unsigned svg_heading_write(FILE *file, const struct svg_page *page) {
    const struct svg_options *options = page->options;
    unsigned baseline = HEADING_PADDING;
    if (options->title && *options->title) {
        baseline += TITLE_HEIGHT;
        write_cut_line(file, "title", baseline, options->title,
                       page->inner_width / TITLE_CHARACTER_WIDTH);
    }
    const char *const lines[][2] = {{"subtitle", options->subtitle}, {"totals", options->totals}};
    for (size_t row = 0; row < COUNT_OF(lines); row++) {
        if (!lines[row][1] || !*lines[row][1])
            continue;
        baseline += SUBTITLE_HEIGHT;
        write_cut_line(file, lines[row][0], baseline, lines[row][1],
                       page->inner_width / SUBTITLE_CHARACTER_WIDTH);
    }
    for (size_t index = 0; index < options->note_count; index++)
        baseline = write_note(file, page, baseline + NOTE_GAP, options->notes[index]);
    return baseline + HEADING_PADDING;
}

void svg_hint_write(FILE *file, const struct svg_page *page) {
    fprintf(file, "<text id=\"hint\" x=\"%d\" y=\"%u\">", SVG_MARGIN,
            page->graph_top - SVG_TOOLBAR_HEIGHT / 2);
    if (page->boxes.rows_needed > page->boxes.rows)
        fprintf(file, "Showing %u of %s rows; stacks go on at the dark marks. ", page->boxes.rows,
                quantity_format(page->boxes.rows_needed, QUANTITY_COUNT).text);
    fputs("Open in a browser to zoom and search.</text>\n", file);
}

// Each part of the legend returns where the next goes.

static double write_swatch(FILE *file, double x, const char *fill, const char *attributes) {
    fprintf(file, "<rect x=\"%.0f\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"2\" fill=\"%s\"%s/>",
            x, FOOTER_BASELINE - SWATCH_SIZE + 1, SWATCH_SIZE, SWATCH_SIZE, fill, attributes);
    return x + SWATCH_SIZE + 1;
}

static double write_meaning(FILE *file, double x, const char *name) {
    x += 4;
    fprintf(file, "<text class=\"legend\" x=\"%.0f\" y=\"%d\">%s</text>\n", x, FOOTER_BASELINE,
            name);
    // An average width is too rough for single words, and would space them unevenly.
    for (; *name; name++)
        x += strchr("ilrtI ", *name) ? 3.5 : *name == 'm' ? 10 : 6.8;
    return x + LEGEND_GAP;
}

static double write_legend_entry(FILE *file, double x, const char *fill, const char *name) {
    return write_meaning(file, write_swatch(file, x, fill, ""), name);
}

// `direction` is 1 or -1.
static double write_levels(FILE *file, const struct svg_page *page, double x, int direction) {
    for (int level = 2; level <= CHANGE_LEVELS; level += 3)
        x = write_swatch(file, x, svg_level_colour(page, direction * level).text, "");
    return write_meaning(file, x, direction > 0 ? "grew" : "shrank");
}

static double write_changes(FILE *file, const struct svg_page *page) {
    double x = write_levels(file, page, write_levels(file, page, SVG_MARGIN, 1), -1);
    x = write_meaning(file, write_swatch(file, x, "#fff", " class=\"gone\""), "gone");
    return write_legend_entry(file, x, svg_level_colour(page, 0).text, "no change, or noise");
}

static double write_groups(FILE *file, const struct svg_page *page) {
    const struct call_tree *tree = page->tree;
    const struct svg_palette *palette = page->options->palette;
    bool is_present[SVG_MOST_GROUPS] = {0};
    for (uint32_t number = 0; number < tree->node_count; number++)
        is_present[svg_group_of(palette, &tree->nodes[number])] = true;
    double x = SVG_MARGIN;
    for (unsigned group = 0; group < SVG_MOST_GROUPS; group++)
        if (is_present[group] && svg_group_name(palette, group))
            x = write_legend_entry(file, x, svg_group_colour(palette, group, NULL, tree->unit).text,
                                   svg_group_name(palette, group));
    return x;
}

static void write_legend(FILE *file, const struct svg_page *page) {
    double x = page->compared ? write_changes(file, page) : write_groups(file, page);
    bool has_runs = false;
    for (size_t index = 0; index < page->boxes.placed.count; index++)
        has_runs |= page->boxes.placed.items[index].is_run;
    if (has_runs)
        x = write_legend_entry(file, x, SVG_RUN_FILL, "too narrow");
    if (page->compared)
        write_meaning(file, x, "Width: both profiles together");
}

void svg_footer_write(FILE *file, const struct svg_page *page) {
    fprintf(file, "<g id=\"footer\" transform=\"translate(0 %u)\">\n", page->graph_bottom);
    write_legend(file, page);
    fputs("</g>\n", file);
}

void svg_empty_state_write(FILE *file, const struct svg_page *page) {
    unsigned top = page->graph_top - SVG_TOOLBAR_HEIGHT + HEADING_PADDING;
    unsigned height = page->graph_bottom + SVG_FOOTER_HEIGHT - SVG_MARGIN - top;
    fprintf(file,
            "<rect x=\"%d\" y=\"%u\" width=\"%u\" height=\"%u\" rx=\"6\" fill=\"#f3f4f6\"/>\n",
            SVG_MARGIN, top, page->inner_width, height);
    fprintf(file,
            "<text id=\"empty\" x=\"%u\" y=\"%u\" text-anchor=\"middle\">Nothing to draw: no ",
            SVG_MARGIN + page->inner_width / 2, top + height / 2 + 4);
    svg_xml_write(file, page->tree->counted ? page->tree->counted : "events");
    fputs(" in this selection.</text>\n", file);
}
