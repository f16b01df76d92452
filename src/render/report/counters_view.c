#include "render/report/counters_view.h"

#include "base/text.h"
#include "render/table.h"

void counters_print(const struct terminal *terminal, const struct counters *counters,
                    size_t limit) {
    static const struct table_column columns[] = {
        {"", true, STYLE_STRONG, NULL},
        {"", false, STYLE_PLAIN, text_cut},
        {"", false, STYLE_FAINT, NULL},
    };
    struct table table = {columns, COUNT_OF(columns), .indent = 2, .hides_titles = true};
    for (size_t index = 0; index < counters->rows.count && index < limit; index++) {
        const struct counter *counter = &counters->rows.items[index];
        table_add(&table, "%16s", quantity_format(counter->last, QUANTITY_COUNT).text);
        table_add(&table, "%s", counter->name);
        if (counter->lowest == counter->highest)
            table_add(&table, "%s", "");
        else
            table_add(&table, "between %s and %s",
                      quantity_format(counter->lowest, QUANTITY_COUNT).text,
                      quantity_format(counter->highest, QUANTITY_COUNT).text);
    }
    table_finish(&table, terminal);
}

void counters_json(struct json *json, const char *key, const struct counters *counters) {
    json_open_array(json, key);
    ARRAY_EACH (counter, counters->rows) {
        json_open_object(json, NULL);
        json_text(json, "name", counter->name);
        json_number(json, "last", counter->last);
        json_number(json, "lowest", counter->lowest);
        json_number(json, "highest", counter->highest);
        json_number(json, "count", counter->count);
        json_close_object(json);
    }
    json_close_array(json);
}
