// Memory over time as a small chart, and as JSON.
#pragma once

#include "formats/json.h"
#include "query/memory/series.h"
#include "render/terminal.h"

// The number of buckets that fit the terminal.
size_t series_columns(const struct terminal *terminal);

// The total, and under it one line for each of the largest categories, each on its own scale.
void series_print(const struct terminal *terminal, const struct series *series);

void series_json(struct json *json, const char *key, const struct series *series);
