// The colours of frames. A frame's group decides the hue and its name the shade, so a function
// looks the same in every graph of a kind.
//
// By default the groups are the types of frames; graphs of bytes are cool and all others are warm.
// The named palettes have the hues and groups that users of flamegraph.pl know.
#pragma once

#include "query/stacks/call_tree.h"

#define SVG_RUN_FILL "#e9ebee" // of frames that are too narrow to draw one by one
#define SVG_PALETTE_NAMES                                                                     \
    "hot, mem, io, wakeup, chain, java, js, perl, red, green, blue, aqua, yellow, purple or " \
    "orange"

enum {
    SVG_MOST_GROUPS = NODE_TYPE_COUNT
};

// "#rrggbb", returned by value.
struct svg_colour {
    char text[8];
};

// Where one is expected, NULL is the default.
struct svg_palette;

// NULL if there is none of that name.
const struct svg_palette *svg_palette_find(const char *name);

// Below SVG_MOST_GROUPS.
unsigned svg_group_of(const struct svg_palette *palette, const struct call_node *node);

// NULL for one that needs no place in a legend.
const char *svg_group_name(const struct svg_palette *palette, unsigned group);

// Of the frame with this name, or with NULL the group's middle shade.
struct svg_colour svg_group_colour(const struct svg_palette *palette, unsigned group,
                                   const char *name, enum quantity_unit unit);

// Red, grey or blue, for a level of change_outline.h.
struct svg_colour svg_change_colour(int level);

const char *svg_type_name(enum call_node_type type);
