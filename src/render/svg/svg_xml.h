// The only ways by which text gets into an SVG file.
#pragma once

#include <stdio.h>

// Writes any bytes as well-formed text, for an element's content or an attribute in double quotes.
// What XML forbids, and what would reorder the text around it, becomes U+FFFD.
void svg_xml_write(FILE *file, const char *text);

// Writes an element that holds wick's own script or style sheet, with every character preserved.
void svg_xml_write_source(FILE *file, const char *element, const char *source);
