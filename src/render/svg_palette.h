// The colours of frames. The type decides the hue and the name decides the shade, so a function
// looks the same in every graph of a kind. Graphs of bytes are cool and all others are warm.
#pragma once

#include "query/call_tree.h"

#define SVG_RUN_FILL "#e9ebee" // of frames that are too narrow to draw one by one

// "#rrggbb", returned by value.
struct svg_colour {
    char text[8];
};

struct svg_colour svg_frame_colour(const struct call_node *node, enum quantity_unit unit);
struct svg_colour svg_type_colour(enum call_node_type type, enum quantity_unit unit);
const char *svg_type_name(enum call_node_type type);
