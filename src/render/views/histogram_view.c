#include "render/views/histogram_view.h"

#include "render/bars.h"
#include "render/table.h"

enum {
    NUMBERS_WIDTH = 52, // of the columns before the bar
    SHORTEST_BAR = 8,
    LONGEST_BAR = 40,
};

static size_t bar_width(const struct terminal *terminal) {
    if (terminal->width < NUMBERS_WIDTH + SHORTEST_BAR)
        return SHORTEST_BAR;
    size_t room = terminal->width - NUMBERS_WIDTH;
    return room < LONGEST_BAR ? room : LONGEST_BAR;
}

void histogram_print(const struct terminal *terminal, const struct histogram *histogram) {
    const struct table_column columns[] = {
        {"from", true, STYLE_PLAIN, NULL},
        {"below", true, STYLE_PLAIN, NULL},
        {histogram->counted, true, STYLE_STRONG, NULL},
        {"share", true, STYLE_PLAIN, NULL},
        {"total", true, STYLE_FAINT, NULL},
        {"", false, STYLE_PLAIN, NULL},
    };
    static const char *const spare[] = {"total", "share", "below", NULL};
    struct table table = {columns, COUNT_OF(columns), .spare = spare};
    uint64_t most = 0;
    for (unsigned number = histogram->first; number < histogram->end; number++)
        most = histogram->buckets[number].count > most ? histogram->buckets[number].count : most;
    for (unsigned number = histogram->first; number < histogram->end; number++) {
        struct histogram_bucket bucket = histogram->buckets[number];
        char *bar = bars_across(bucket.count, most, bar_width(terminal));
        table_add(&table, "%s", quantity_format(histogram_low(number), histogram->unit).text);
        table_add(&table, "%s", quantity_format(histogram_high(number), histogram->unit).text);
        table_add(&table, "%s", quantity_format(bucket.count, QUANTITY_COUNT).text);
        table_add(&table, "%s",
                  bucket.count ? quantity_format_share(bucket.count, histogram->count).text : "");
        table_add_quantity(&table, bucket.count, bucket.total, histogram->unit);
        table_add(&table, "%s", bar);
        free(bar);
    }
    table_finish(&table, terminal);
}

void histogram_json(struct json *json, const char *key, const struct histogram *histogram) {
    json_open_array(json, key);
    for (unsigned number = histogram->first; number < histogram->end; number++) {
        json_open_object(json, NULL);
        json_number(json, "low", histogram_low(number));
        json_number(json, "high", histogram_high(number));
        json_number(json, "count", histogram->buckets[number].count);
        json_number(json, "total", histogram->buckets[number].total);
        json_close_object(json);
    }
    json_close_array(json);
}

struct caveats histogram_caveats(const struct histogram *histogram,
                                 const struct selection *selection) {
    struct caveats caveats = caveats_make(selection, histogram->source);
    if (histogram->is_approximate)
        caveats_add(&caveats, "%s that were recorded as one sum are counted at their mean",
                    histogram->counted);
    caveats_add_idle(&caveats, histogram->idle);
    return caveats;
}
