#include "render/report/series_view.h"

#include "base/quantity.h"
#include "base/text.h"
#include "render/bars.h"
#include "render/table.h"

enum {
    LEGEND_WIDTH = 28, // of the name and the peak before the bars, if the name is cut short
    MOST_COLUMNS = 60,
    TOTAL_LINES = 4,
    CATEGORY_ROWS = 5,
};

size_t series_columns(const struct terminal *terminal) {
    size_t room = terminal->width - LEGEND_WIDTH;
    return room < MOST_COLUMNS ? room : MOST_COLUMNS;
}

static void add_line(struct table *table, const struct series *series, const char *name,
                     const struct series_line *line, size_t height) {
    for (size_t row = height; row-- > 0;) {
        bool is_top = row + 1 == height;
        char *bars = bars_upright(line->values, series->bucket_count, line->peak, row, height);
        table_add(table, "%s", is_top ? name : "");
        table_add_quantity(table, is_top, line->peak, QUANTITY_BYTES);
        table_add(table, "│%s", bars);
        free(bars);
    }
}

// Many compilations are over within a millisecond, so the axis ends in a length and not a moment.
static void add_axis(struct table *table, const struct series *series) {
    struct quantity_text start = quantity_format_moment(series->start);
    struct quantity_text length =
        quantity_format(series->end - series->start, QUANTITY_NANOSECONDS);
    size_t used = text_width(start.text) + text_width(length.text);
    size_t gap = series->bucket_count > used ? series->bucket_count - used : 1;
    table_add(table, "%s", "");
    table_add(table, "%s", "");
    table_add(table, "%s%*s+%s", start.text, (int)gap, "", length.text);
}

void series_print(const struct terminal *terminal, const struct series *series) {
    static const struct table_column columns[] = {
        {"", false, STYLE_PLAIN, text_cut},
        {"", true, STYLE_STRONG, NULL},
        {"", false, STYLE_PLAIN, NULL},
    };
    struct table table = {columns, COUNT_OF(columns), .indent = 3, .hides_titles = true};
    const struct series_line *lines = series->categories.items;
    size_t count = series->categories.count;
    add_line(&table, series, count == 1 ? lines->category : "all", &series->total, TOTAL_LINES);
    for (size_t index = 0; count > 1 && index < count && index < CATEGORY_ROWS; index++)
        add_line(&table, series, lines[index].category, &lines[index], 1);
    add_axis(&table, series);
    table_finish(&table, terminal);
}

static void values_json(struct json *json, const struct series *series,
                        const struct series_line *line) {
    json_number(json, "peak", line->peak);
    json_open_array(json, "values");
    for (size_t bucket = 0; bucket < series->bucket_count; bucket++)
        json_number(json, NULL, line->values[bucket]);
    json_close_array(json);
}

void series_json(struct json *json, const char *key, const struct series *series) {
    json_open_object(json, key);
    json_number(json, "start_ns", series->start);
    json_number(json, "end_ns", series->end);
    json_number(json, "step_ns", series->step);
    values_json(json, series, &series->total);
    json_open_array(json, "categories");
    ARRAY_EACH (line, series->categories) {
        json_open_object(json, NULL);
        json_text(json, "name", line->category);
        values_json(json, series, line);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}
