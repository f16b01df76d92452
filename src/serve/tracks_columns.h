// The JSON that answers by column have in common.
#pragma once

#include "query/timeline/columns.h"
#include "serve/endpoint.h"

static inline void columns_json(struct json *json, const struct columns *columns) {
    json_number(json, "start", columns->start);
    json_number(json, "step", columns->step);
}

// An array of `count` values, of which those before `first` are null.
static inline void column_values_json(struct json *json, const char *key, const uint64_t *values,
                                      size_t first, size_t count) {
    json_open_array(json, key);
    for (size_t column = 0; column < count; column++)
        if (column < first)
            json_text(json, NULL, NULL);
        else
            json_number(json, NULL, values[column]);
    json_close_array(json);
}
