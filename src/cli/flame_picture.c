#include "cli/flame_picture.h"

#include "render/caption.h"
#include "render/change_text.h"
#include "render/svg/svg_palette.h"

#include <fnmatch.h>
#include <math.h>

enum {
    SUBJECT_WIDTH = 70,
    MOST_NOTES = 8,
    IMPORTED_ROWS = 300,
};

// Scripts pass on a title that may be empty.
static const char *option_words(const char *text, void *value) {
    *(const char **)value = *text ? text : NULL;
    return NULL;
}

static const char *option_width(const char *text, void *value) {
    uint64_t width;
    if (option_count(text, &width) || width < SVG_MINIMUM_WIDTH || width > SVG_MAXIMUM_WIDTH)
        return "a number from 300 to 16000";
    *(unsigned *)value = (unsigned)width;
    return NULL;
}

static const char *option_narrowest(const char *text, void *value) {
    char *end;
    double number = strtod(text, &end);
    bool is_percent = *end == '%';
    *(struct svg_narrowest *)value = (struct svg_narrowest){true, is_percent, number};
    bool fits = end != text && !end[is_percent] && isfinite(number) && number >= 0;
    return fits ? NULL : "a number of pixels, or a share such as 0.5%";
}

static const char *option_palette(const char *text, void *value) {
    const struct svg_palette *palette = svg_palette_find(text);
    *(const struct svg_palette **)value = palette;
    return palette ? NULL : SVG_PALETTE_NAMES;
}

#define AT(field) offsetof(struct flame_picture, field)

const struct command_option flame_picture_options[] = {
    {"title", 0, "TEXT", "the title", option_words, AT(svg.title)},
    {"subtitle", 0, "TEXT", "a line under the title", option_words, AT(svg.subtitle)},
    {"width", 0, "PIXELS", "the width (default 1200)", option_width, AT(svg.width)},
    {"minwidth", 0, "WIDTH", "draw no frame narrower than this, in pixels or % (default 1)",
     option_narrowest, AT(svg.narrowest)},
    {"countname", 0, "TEXT", "what the weights count, such as bytes or ms", option_words,
     AT(svg.count_name)},
    // getopt takes --color as short for it.
    {"colors", 0, "PALETTE", "hot, mem, io, java, js, perl, wakeup, chain, or a colour's name",
     option_palette, AT(svg.palette)},
    {"hash", 0, NULL, "changes nothing: a name always has the same colour", option_flag, AT(hash)},
    {"inverted", 0, NULL, "the root at the top, as icicles", option_flag, AT(svg.top_down)},
    {"negate", 0, NULL, "with --diff, blue for what grew and red for what shrank", option_flag,
     AT(svg.negates)},
    {0},
};

#define NOT_TAKEN "is an option of flamegraph.pl that wick does not have: "

const char *flame_picture_explain_option(const char *typed) {
    static const char *const advice[][2] = {
        {"--@(height|fontsize|fonttype|fontwidth)",
         NOT_TAKEN "rows and type have one size; a smaller --width, scaled up, makes them larger"},
        {"--@(cp|random)", NOT_TAKEN "a name always has the same colour, so leave it out"},
        {"--bgcolors",
         NOT_TAKEN "the background is fixed, and --colors chooses the frames' palette"},
        {"--@(nametype|nameattr)", NOT_TAKEN "the details of a frame are its name and its figures"},
        {"--notes", NOT_TAKEN "--subtitle adds a line of text"},
        {"--encoding", NOT_TAKEN "the picture is always in UTF-8"},
        {"--@(total|factor)", NOT_TAKEN "weights are shown as they are; --diff with --normalize "
                                        "compares runs of different lengths"},
    };
    for (size_t row = 0; row < COUNT_OF(advice); row++)
        if (fnmatch(advice[row][0], typed, FNM_EXTMATCH) == 0)
            return advice[row][1];
    return NULL;
}

char *flame_picture_total(const struct flame_picture *picture, const struct profile *profile,
                          const struct query *query) {
    if (!picture->svg.count_name || !quantity_is_count(profile->unit))
        return caption_total(profile, query);
    return allocate_format("%s %s", quantity_format(profile->total, profile->unit).text,
                           picture->svg.count_name);
}

char *flame_picture_change(const struct flame_picture *picture,
                           const struct comparison *comparison) {
    char *change = change_of_total(comparison);
    if (!picture->svg.count_name || !quantity_is_count(comparison->profiles[SIDE_CURRENT].unit))
        return change;
    char *named = allocate_format("%s: %s", picture->svg.count_name, change);
    free(change);
    return named;
}

static char *default_title(const struct reading *reading) {
    const struct query *query = &reading->query;
    char *kind = caption_title(&reading->selection, query);
    char *subject = caption_subject(reading->selection.trace, &query->filter, SUBJECT_WIDTH);
    // Folded stacks do not say what they weigh.
    const char *plain = query->shape.chart ? "Flame chart" : "Flame graph";
    if (reading_compares(reading))
        plain = "Differential flame graph";
    char *title = allocate_format("%s: %s", strcasecmp(kind, "samples") ? kind : plain, subject);
    free(kind);
    free(subject);
    return title;
}

static char *totals_line(const struct reading *reading, const char *total) {
    const struct query *query = &reading->query;
    const char *base = reading->base_path ? basename(reading->base.trace->name) : NULL;
    char *filter = caption_filter(&query->filter);
    char *line = allocate_format("%s%s%s%s%s%s", total, base ? " · compared with " : "",
                                 base ? base : "", *filter ? " · " : "", filter,
                                 query->shape.chart ? " · in order, from left to right" : "");
    free(filter);
    return line;
}

bool flame_picture_write(FILE *stream, const struct flame_picture *picture,
                         const struct reading *reading, const struct flame *flame,
                         struct error *error) {
    struct svg_options options = picture->svg;
    char *title = default_title(reading), *totals = totals_line(reading, flame->total);
    size_t notes = flame->caveats.lines.texts.count;
    if (!options.title)
        options.title = title;
    *(options.subtitle ? &options.totals : &options.subtitle) = totals;
    options.notes = flame->caveats.lines.texts.items;
    options.note_count = notes < MOST_NOTES ? notes : MOST_NOTES;
    // Another tool's file is drawn as flamegraph.pl would: tall, and turned over only on request.
    if (trace_is_imported(reading->selection.trace))
        options.most_rows = IMPORTED_ROWS;
    else
        options.top_down |= reading->query.shape.reverse;
    bool drawn = reading_compares(reading)
                     ? svg_write_compared(stream, &flame->stacks, &options, error)
                     : svg_write(stream, &flame->stacks.tree, &options, error);
    free(title);
    free(totals);
    return drawn;
}
