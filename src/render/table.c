#include "render/table.h"

#include "base/text.h"

#include <stdarg.h>

enum {
    COLUMN_GAP = 2,
    NARROWEST_COLUMN = 12,
};

void table_add(struct table *table, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    ARRAY_PUSH(table->cells, text_printable(text ? text : ""));
    free(text);
}

void table_add_quantity(struct table *table, bool is_shown, uint64_t value,
                        enum quantity_unit unit) {
    table_add(table, "%s", is_shown ? quantity_format(value, unit).text : "");
}

void table_add_place(struct table *table, const char *path, unsigned line) {
    if (line)
        table_add(table, "%s:%u", basename(path), line);
    else
        table_add(table, "%s", basename(path));
}

// Zero for a column that is left out.
static size_t natural_width(const struct table *table, size_t column) {
    size_t width = 0;
    for (size_t cell = column; cell < table->cells.count; cell += table->column_count) {
        size_t own = text_width(table->cells.items[cell]);
        width = own > width ? own : width;
    }
    size_t title = table->hides_titles ? 0 : text_width(table->columns[column].title);
    return width && title > width ? title : width;
}

static size_t total_width(const struct table *table, const size_t *widths) {
    size_t total = table->indent;
    for (size_t column = 0; column < table->column_count; column++)
        total += widths[column] ? widths[column] + COLUMN_GAP : 0;
    return total > COLUMN_GAP ? total - COLUMN_GAP : 0;
}

// The widest column that may be shortened gives way first.
static void fit_widths(const struct table *table, size_t *widths, size_t available) {
    for (size_t total = total_width(table, widths); total > available; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].shorten && (!widest || widths[column] > *widest))
                widest = &widths[column];
        if (!widest || *widest <= NARROWEST_COLUMN)
            return;
        --*widest;
    }
}

static size_t least_width(const struct table *table, const size_t *widths) {
    size_t total = total_width(table, widths);
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].shorten && widths[column] > NARROWEST_COLUMN)
            total -= widths[column] - NARROWEST_COLUMN;
    return total;
}

static void empty_columns(struct table *table, size_t *widths, const char *title) {
    for (size_t column = 0; column < table->column_count; column++) {
        if (strcmp(table->columns[column].title, title) != 0)
            continue;
        widths[column] = 0;
        for (size_t cell = column; cell < table->cells.count; cell += table->column_count)
            *table->cells.items[cell] = '\0';
    }
}

// Shortening often takes off more than it must, so the column is measured again.
static void shorten_column(struct table *table, size_t *widths, size_t column) {
    for (size_t cell = column; cell < table->cells.count; cell += table->column_count) {
        char *whole = table->cells.items[cell];
        table->cells.items[cell] = table->columns[column].shorten(whole, widths[column]);
        free(whole);
    }
    widths[column] = natural_width(table, column);
}

// `cells` is NULL for the titles. Spaces wait for the text that follows, so no line ends in any.
static void print_row(const struct table *table, const size_t *widths, char *const *cells,
                      const struct terminal *terminal) {
    size_t spaces = table->indent;
    for (size_t number = 0; number < table->column_count; number++) {
        const struct table_column *column = &table->columns[number];
        const char *text = cells ? cells[number] : column->title;
        if (!widths[number])
            continue;
        size_t padding = widths[number] - text_width(text);
        spaces += column->is_number ? padding : 0;
        if (*text) {
            fprintf(terminal->stream, "%*s", (int)spaces, "");
            terminal_print(terminal, cells ? column->style : STYLE_FAINT, "%s", text);
            spaces = 0;
        }
        spaces += (column->is_number ? 0 : padding) + COLUMN_GAP;
    }
    fputc('\n', terminal->stream);
}

void table_finish(struct table *table, const struct terminal *terminal) {
    size_t *widths = allocate_zeroed(table->column_count, sizeof *widths);
    for (size_t column = 0; column < table->column_count; column++)
        widths[column] = natural_width(table, column);
    const char *const *spare = terminal_is_narrow(terminal) ? table->spare : NULL;
    for (; spare && *spare && least_width(table, widths) > terminal->width; spare++)
        empty_columns(table, widths, *spare);
    // What one column leaves unused goes to the ones after it.
    for (size_t column = 0; column < table->column_count; column++) {
        if (!table->columns[column].shorten)
            continue;
        fit_widths(table, widths, terminal->width);
        shorten_column(table, widths, column);
        for (size_t later = column + 1; later < table->column_count; later++)
            widths[later] = natural_width(table, later);
    }
    if (!table->hides_titles && table->cells.count)
        print_row(table, widths, NULL, terminal);
    for (size_t cell = 0; cell < table->cells.count; cell += table->column_count)
        print_row(table, widths, &table->cells.items[cell], terminal);
    for (size_t cell = 0; cell < table->cells.count; cell++)
        free(table->cells.items[cell]);
    free(table->cells.items);
    free(widths);
}
