// The words around the graph.
#pragma once

#include "render/svg/svg_page.h"

// The title, the subtitle and the notes. Returns their height; with no file, it only measures.
unsigned svg_heading_write(FILE *file, const struct svg_page *page);

// The line that the script replaces with its toolbar.
void svg_hint_write(FILE *file, const struct svg_page *page);

// The legend of the colours in the graph.
void svg_footer_write(FILE *file, const struct svg_page *page);

// What stands in place of the graph when the tree is empty.
void svg_empty_state_write(FILE *file, const struct svg_page *page);
