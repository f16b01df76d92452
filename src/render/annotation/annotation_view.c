#include "render/annotation/annotation_view.h"

#include "base/text.h"
#include "render/annotation/jump_arrows.h"
#include "render/annotation/paths_view.h"
#include "render/caption.h"

#include <inttypes.h>
#include <unistd.h>

#define NEVER "never"

enum {
    COLUMNS_FOR_A_LANE = 16,
    SHARE_WIDTH = sizeof "100.0%" - 1,
    CALLEES_WIDTH = sizeof "callees" - 1,
    NOTE_COLUMN = 28, // from the start of an instruction
    LEAST_ROOM = 12,  // for an instruction, however narrow the terminal
    HOT_FRACTION = 20,
};

struct listing {
    const struct terminal *terminal;
    const struct annotations *annotations;
    const struct annotation *annotation;
    struct source_lines *sources;
    bool is_brief;
    struct jump_arrows arrows;
    uint64_t whole; // of shares
    int figure_width, callee_width, offset_width;
    size_t room;                                   // the columns after the arrows
    const struct annotated_instruction *last_line; // the latest to have a line above it
};

static int widen(int width, const char *text) {
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

// The columns before the arrows.
static int margin_of(const struct listing *listing) {
    return listing->figure_width + listing->callee_width + listing->offset_width + 3;
}

static void lay_out(struct listing *listing) {
    const struct annotation *annotation = listing->annotation;
    size_t width = listing->terminal->width;
    listing->whole = quantity_add(annotation->value, annotation->callee_value);
    listing->figure_width = annotation->is_counted ? (int)strlen(NEVER) : SHARE_WIDTH;
    listing->callee_width = annotation->callee_value ? CALLEES_WIDTH + 1 : 0;
    ARRAY_EACH (row, annotation->instructions) {
        listing->figure_width =
            widen(listing->figure_width, quantity_format(row->count, QUANTITY_COUNT).text);
        listing->offset_width =
            widen(listing->offset_width, annotation_offset_text(row->offset).text);
    }
    listing->arrows = jump_arrows_make(annotation, width / COLUMNS_FOR_A_LANE);
    size_t used = (size_t)margin_of(listing) + listing->arrows.lanes + 2;
    listing->room = width > used + LEAST_ROOM ? width - used : LEAST_ROOM;
}

// Frees `text`. Only a screen has it cut: a file or a pipe gets all of it, unless COLUMNS is set.
static void end_line(const struct listing *listing, enum text_style style, char *text) {
    bool is_cut = isatty(fileno(listing->terminal->stream)) || getenv("COLUMNS");
    char *printable = text_printable(text);
    char *cut = text_cut(printable, is_cut ? listing->room : SIZE_MAX);
    terminal_print(listing->terminal, style, " %s", cut);
    fputc('\n', listing->terminal->stream);
    free(cut);
    free(printable);
    free(text);
}

// A line between two instructions, with the arrows that pass it. Frees `text`.
static void print_above(const struct listing *listing, size_t index, enum text_style style,
                        char *text) {
    terminal_print(listing->terminal, STYLE_FAINT, "%*s%s", margin_of(listing), "",
                   jump_arrows_above(&listing->arrows, index).text);
    end_line(listing, style, text);
}

static bool never_ran(const struct listing *listing, const struct annotated_instruction *row) {
    return listing->annotation->is_counted && !row->count;
}

static void print_source(const struct listing *listing, size_t index, const char *file,
                         uint32_t line, const char *inlined) {
    const struct annotated_instruction *row = &listing->annotation->instructions.items[index];
    const char *text = source_lines_get(listing->sources, file, line);
    print_above(listing, index, never_ran(listing, row) ? STYLE_FAINT : STYLE_SOURCE,
                allocate_format("%s:%" PRIu32 "%s%s%s%s%s", basename(file), line,
                                inlined ? " [inlined " : "", inlined ? inlined : "",
                                inlined ? "]" : "", *text ? "  " : "", text));
}

// Inlined code comes under the line that calls it.
static void print_place(struct listing *listing, size_t index) {
    const struct annotated_instruction *row = &listing->annotation->instructions.items[index];
    const struct annotated_instruction *last = listing->last_line;
    if (last && last->place == row->place)
        return;
    bool is_same_call =
        last && last->own_line == row->own_line && strcmp(last->own_file, row->own_file) == 0;
    if (row->own_line && (!row->inlined || !is_same_call))
        print_source(listing, index, row->own_file, row->own_line, NULL);
    if (row->inlined)
        print_source(listing, index, row->file, row->line, row->inlined);
    else if (!row->own_line && last && last->place && !row->is_padding)
        print_above(listing, index, STYLE_FAINT, allocate_copy("(no line)"));
    listing->last_line = row;
}

static struct quantity_text share_or_blank(const struct listing *listing, uint64_t value) {
    return value ? quantity_format_share(value, listing->whole) : (struct quantity_text){""};
}

static struct quantity_text figure_of(const struct listing *listing,
                                      const struct annotated_instruction *row) {
    if (!listing->annotation->is_counted)
        return share_or_blank(listing, row->value);
    if (!row->count)
        return row->is_padding ? (struct quantity_text){""} : (struct quantity_text){NEVER};
    return quantity_format(row->count, QUANTITY_COUNT);
}

static char *ratio_of(const struct annotated_instruction *row) {
    if (row->flow != FLOW_BRANCH || !row->count)
        return allocate_copy("");
    if (!row->taken || row->taken == row->count)
        return allocate_copy(row->taken ? "always taken" : "never taken");
    return allocate_format("taken %s (%s)", quantity_format(row->taken, QUANTITY_COUNT).text,
                           quantity_format_share(row->taken, row->count).text);
}

// Beside the instruction, or under it where there is no room.
static void print_text(const struct listing *listing, const struct annotated_instruction *row,
                       enum text_style style) {
    char *ratio = ratio_of(row);
    size_t length = strlen(row->text), wanted = length + strlen(ratio) + 4;
    bool is_beside = !*ratio || wanted <= listing->room;
    bool is_aligned = length < NOTE_COLUMN && NOTE_COLUMN + strlen(ratio) + 4 <= listing->room;
    int column = *ratio && is_aligned ? NOTE_COLUMN : 0;
    end_line(listing, style,
             allocate_format("  %-*s%s%s", column, row->text, *ratio && is_beside ? "  " : "",
                             is_beside ? ratio : ""));
    if (!is_beside) {
        terminal_print(listing->terminal, style, "%*s", (int)listing->terminal->width - 1, ratio);
        fputc('\n', listing->terminal->stream);
    }
    free(ratio);
}

static void print_targets(const struct listing *listing, size_t index) {
    const struct annotation *annotation = listing->annotation;
    const struct annotated_instruction *row = &annotation->instructions.items[index];
    const struct annotated_block *block = &annotation->blocks.items[row->block];
    size_t next = index + 1 < annotation->instructions.count ? index + 1 : 0;
    for (uint32_t number = 0; number < block->edge_count; number++) {
        const struct annotated_edge *edge = &annotation->edges.items[block->first_edge + number];
        struct quantity_text place =
            annotation_offset_text((int64_t)(edge->address - annotation->address));
        const char *name = function_code_target_at(&annotation->code, edge->address);
        if (edge->to != ANNOTATION_NONE)
            name = place.text;
        else if (!name && edge->address)
            snprintf(place.text, sizeof place.text, "0x%" PRIx64, edge->address);
        else if (!name)
            name = "another module";
        print_above(listing, next, STYLE_PLAIN,
                    allocate_format("    to %s: %s (%s)", name ? name : place.text,
                                    quantity_format(edge->count, QUANTITY_COUNT).text,
                                    quantity_format_share(edge->count, row->count).text));
    }
}

static void print_instruction(const struct listing *listing, size_t index) {
    const struct annotated_instruction *row = &listing->annotation->instructions.items[index];
    enum text_style style = never_ran(listing, row) || row->is_padding ? STYLE_FAINT : STYLE_PLAIN;
    if (quantity_add(row->value, row->callee_value) > listing->whole / HOT_FRACTION)
        style = STYLE_STRONG;
    terminal_print(listing->terminal, style, "%*s%*s  %*s ", listing->figure_width,
                   figure_of(listing, row).text, listing->callee_width,
                   share_or_blank(listing, row->callee_value).text, listing->offset_width,
                   annotation_offset_text(row->offset).text);
    terminal_print(listing->terminal, STYLE_FAINT, "%s",
                   jump_arrows_at(&listing->arrows, index).text);
    print_text(listing, row, style);
    if (row->flow == FLOW_INDIRECT_JUMP)
        print_targets(listing, index);
}

static bool is_shown(const struct listing *listing, const struct annotated_instruction *row) {
    const struct annotated_block *block = &listing->annotation->blocks.items[row->block];
    return (!listing->is_brief || block->count || block->value || block->callee_value) &&
           annotations_include(listing->annotations, listing->annotation, row);
}

static void print_omitted(struct listing *listing, size_t next, size_t count) {
    if (!count)
        return;
    print_above(listing, next, STYLE_FAINT,
                allocate_format("  … %s instruction%s left out",
                                quantity_format(count, QUANTITY_COUNT).text, count > 1 ? "s" : ""));
    listing->last_line = NULL;
}

static void print_rows(struct listing *listing) {
    const struct annotation *annotation = listing->annotation;
    size_t omitted = 0;
    for (size_t index = 0; index < annotation->instructions.count; index++) {
        const struct annotated_instruction *row = &annotation->instructions.items[index];
        if (!is_shown(listing, row)) {
            omitted++;
            continue;
        }
        print_omitted(listing, index, omitted);
        omitted = 0;
        if (index && row[-1].address + row[-1].length != row->address)
            print_above(listing, index, STYLE_HEADING,
                        allocate_format("a separate part, at 0x%" PRIx64, row->address));
        print_place(listing, index);
        print_instruction(listing, index);
    }
    print_omitted(listing, 0, omitted);
}

static char *describe_shares(const struct listing *listing) {
    const struct annotation *annotation = listing->annotation;
    char *kind = caption_kind(annotation->kind);
    char *own = caption_amount(annotation->value, annotation->unit, annotation->samples,
                               annotation->counted);
    char *callees =
        allocate_format(" here and %s in callees",
                        quantity_format(annotation->callee_value, annotation->unit).text);
    char *text =
        listing->whole
            ? allocate_format("%s: %s%s, %s of all. The figures are shares of this, not counts.",
                              kind, own, annotation->callee_value ? callees : "",
                              quantity_format_share(listing->whole, annotation->profile_total).text)
            : allocate_format("%s: none in this function.", kind);
    free(callees);
    free(own);
    free(kind);
    return text;
}

static void print_shares(const struct listing *listing) {
    char *text = describe_shares(listing);
    terminal_paragraph(listing->terminal, "", text);
    free(text);
}

static void print_heading(const struct listing *listing) {
    const struct terminal *terminal = listing->terminal;
    const struct annotation *annotation = listing->annotation;
    char *place =
        allocate_format("in %s at 0x%" PRIx64, basename(annotation->module), annotation->address);
    bool is_long = text_width(annotation->function) + text_width(place) >= terminal->width;
    terminal_print(terminal, STYLE_HEADING, "%s", annotation->function);
    fputc(is_long ? '\n' : ' ', terminal->stream);
    terminal_paragraph(terminal, "", place);
    free(place);
    if (annotation->is_counted)
        path_print(terminal, annotation, "");
    else
        print_shares(listing);
    fputc('\n', terminal->stream);
    terminal_print(terminal, STYLE_FAINT, "%*s%*s", listing->figure_width,
                   annotation->is_counted ? "count" : "share", listing->callee_width,
                   listing->callee_width ? "callees" : "");
    fputc('\n', terminal->stream);
}

void annotations_print(const struct terminal *terminal, const struct annotations *annotations,
                       struct source_lines *sources, bool is_brief) {
    ARRAY_EACH (annotation, annotations->rows) {
        struct listing listing = {terminal, annotations, annotation, sources, .is_brief = is_brief};
        if (annotation != annotations->rows.items)
            fputc('\n', terminal->stream);
        lay_out(&listing);
        print_heading(&listing);
        print_rows(&listing);
        jump_arrows_clear(&listing.arrows);
    }
}
