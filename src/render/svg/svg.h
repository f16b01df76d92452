// A call tree as a flame graph in one SVG file. The picture is complete without a script, as in an
// <img>; opened in a browser it also zooms, searches and shows tooltips. The same tree and options
// always give the same bytes. All text may be untrusted and need not be valid UTF-8.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

struct call_tree;
struct compared_tree;
struct svg_palette;

enum {
    SVG_DEFAULT_WIDTH = 1200,
    SVG_MINIMUM_WIDTH = 300,
    SVG_MAXIMUM_WIDTH = 16000,
};

// Narrower frames are drawn together, without names, until a zoom widens them.
struct svg_narrowest {
    bool given, is_percent; // of the graph's width, else in pixels
    double value;
};

// Zeroed options are valid.
struct svg_options {
    const char *title, *subtitle;
    const char *totals;     // a line under the subtitle
    const char *count_name; // follows each weight that is a plain number
    const struct svg_palette *palette;
    struct svg_narrowest narrowest;
    const char *const *notes; // lines about what the data lacks
    size_t note_count;
    unsigned width;     // in pixels, kept within the limits above; zero for the default
    unsigned most_rows; // before the user asks for all; zero for about a window's height
    bool negates;       // blue for what grew, and red for what shrank
    bool top_down;      // the root at the top
};

// Flushes the file and leaves it open. Fails only if it cannot be written.
bool svg_write(FILE *file, const struct call_tree *tree, const struct svg_options *options,
               struct error *error);

// The same for a differential graph, which has colours of its own.
bool svg_write_compared(FILE *file, const struct compared_tree *compared,
                        const struct svg_options *options, struct error *error);
