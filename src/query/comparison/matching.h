// Decides which names and lines of the base and of the current profile are the same code.
//
// Names that differ only in what stable_name.h drops are one, unless both sides have the very same
// set of them: then their numbers are evidently stable, and they stay apart. Lines are paired
// within each function by line_alignment.h, unless their file is known to be unedited. Private to
// this layer.
#pragma once

#include "query/comparison/comparison.h"

struct code_place {
    const char *name; // may end in a line, as in "parse (lexer.py:12)"
    const char *file; // or ""
    uint32_t line;    // or 0
};

// What a place is on either side. Equal numbers mean the same thing.
struct match {
    uint32_t function, place;
    const char *stable_name; // to show for several names; it lasts as long as the matching
};

struct matching;

struct matching *matching_begin(const struct comparison *comparison);
void matching_free(struct matching *matching);

// Returns a number for matching_get.
uint32_t matching_add(struct matching *matching, enum side side, struct code_place place,
                      uint64_t weight);
void matching_add_weight(struct matching *matching, uint32_t number, uint64_t weight);

// After the last addition.
void matching_solve(struct matching *matching);

struct match matching_get(const struct matching *matching, uint32_t number);
