// A stream that a person reads: how wide it is, and whether it takes colours.
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct terminal {
    FILE *stream;
    size_t width;
    bool has_colour;
};

enum text_style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_HEADING,
    STYLE_SOURCE,
};

// The width is COLUMNS, else the terminal's, else 120. Only a terminal gets colours, and not if
// NO_COLOR is set or TERM is "dumb".
struct terminal terminal_open(FILE *stream);

// Narrower than what a pipe gets, so that a view may trade some of its usual form for room.
bool terminal_is_narrow(const struct terminal *terminal);

// Prints text that stays on its line: whatever could steer the terminal is made harmless.
__attribute__((format(printf, 3, 4))) void
terminal_print(const struct terminal *terminal, enum text_style style, const char *format, ...);

// Prints a whole paragraph after `lead`, broken at spaces and indented to the width of `lead`.
void terminal_paragraph(const struct terminal *terminal, const char *lead, const char *text);

// A line of "TITLE: SUMMARY", broken only on a narrow terminal. The summary may be "".
void terminal_heading(const struct terminal *terminal, const char *title, const char *summary);

// The same after a blank line, to start a part of a page. Frees the summary.
void terminal_title(const struct terminal *terminal, const char *title, char *summary);
