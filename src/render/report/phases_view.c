#include "render/report/phases_view.h"

#include "base/text.h"
#include "render/shorten.h"
#include "render/table.h"

void phases_print(const struct terminal *terminal, const struct phases *phases) {
    static const struct table_column columns[] = {
        {"", true, STYLE_STRONG, NULL},         {"", true, STYLE_PLAIN, NULL},
        {"", false, STYLE_PLAIN, text_cut},     {"", true, STYLE_FAINT, NULL},
        {"", false, STYLE_FAINT, shorten_path},
    };
    struct table table = {columns, COUNT_OF(columns), .indent = 2, .hides_titles = true};
    ARRAY_EACH (phase, phases->rows) {
        table_add(&table, "%6s", quantity_format_share(phase->total, phases->total).text);
        table_add(&table, "%8s", quantity_format(phase->total, QUANTITY_NANOSECONDS).text);
        table_add(&table, "%*s%s", 2 * (int)phase->depth, "", phase->name);
        table_add(&table, "%s%s",
                  phase->count > 1 ? quantity_format(phase->count, QUANTITY_COUNT).text : "",
                  phase->count > 1 ? "×" : "");
        table_add_place(&table, phase->file, phase->line);
    }
    table_finish(&table, terminal);
}

void phases_json(struct json *json, const char *key, const struct phases *phases) {
    json_open_array(json, key);
    ARRAY_EACH (phase, phases->rows) {
        json_open_object(json, NULL);
        json_text(json, "name", phase->name);
        json_text(json, "file", phase->file);
        json_number(json, "line", phase->line);
        json_number(json, "depth", phase->depth);
        json_number(json, "count", phase->count);
        json_number(json, "time_ns", phase->total);
        json_number(json, "self_ns", phase->self);
        json_share(json, "share", phase->total, phases->total);
        json_close_object(json);
    }
    json_close_array(json);
}
