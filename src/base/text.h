// Text that came from outside, and may hold any bytes, made fit to show.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    TEXT_REPLACEMENT = 0xfffd
};

// Reads one character of UTF-8 and moves on. A byte that starts none reads as TEXT_REPLACEMENT.
// `*text` must not be at the end.
uint32_t text_next(const char **text);

// Each returns a copy that the caller frees.

// Valid UTF-8, with U+FFFD for each stray byte.
char *text_valid(const char *text);

// The same, and on one line: spaces replace tabs and line breaks, and U+FFFD replaces whatever
// else could steer a terminal or reorder what it shows.
char *text_printable(const char *text);

// At most `width` columns of printable text, with an ellipsis at the end if some is left out.
char *text_cut(const char *text, size_t width);

// The columns that printable text takes in a terminal.
size_t text_width(const char *text);

// Each list ends in NULL.
bool text_matches_any(const char *text, const char *const *globs);
bool text_equals_any(const char *text, const char *const *others);

static inline bool text_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// Moves past `start`, if the text has it next.
static inline bool text_take(const char **text, const char *start) {
    bool is_there = text_starts_with(*text, start);
    *text += is_there ? strlen(start) : 0;
    return is_there;
}
