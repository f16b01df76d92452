// A table that fits its terminal. A column in which every cell is empty is left out.
#pragma once

#include "base/array.h"
#include "base/quantity.h"
#include "render/terminal.h"

// Returns a copy of printable text that is at most `width` columns wide.
typedef char *text_shortener(const char *text, size_t width);

struct table_column {
    const char *title;
    bool is_number; // aligned to the right
    enum text_style style;
    text_shortener *shorten; // NULL if the column must stay whole
};

struct table {
    const struct table_column *columns;
    size_t column_count;
    size_t indent;
    bool hides_titles;
    ARRAY(char *) cells;
    // The titles of the columns that a narrow terminal may lose, least needed first; NULL ends
    // them.
    const char *const *spare;
};

// Adds the next cell, row by row. The text may be untrusted.
__attribute__((format(printf, 2, 3))) void table_add(struct table *table, const char *format, ...);

// Adds a figure, or an empty cell, so that a column without any drops out.
void table_add_quantity(struct table *table, bool is_shown, uint64_t value,
                        enum quantity_unit unit);

// Adds "parse.c:12", or just the base name if the line is zero.
void table_add_place(struct table *table, const char *path, unsigned line);

// Prints the table and frees its cells.
void table_finish(struct table *table, const struct terminal *terminal);
