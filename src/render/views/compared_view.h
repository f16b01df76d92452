// Compared sites and units, for people and as JSON. Each shows at most `limit` rows. The JSON has
// every field of the plain view.
#pragma once

#include "formats/json.h"
#include "query/comparison/regressions.h"
#include "render/terminal.h"

void compared_sites_print(const struct terminal *terminal, const struct compared_sites *compared,
                          size_t limit);
void compared_sites_json(struct json *json, const char *key, const struct compared_sites *compared,
                         struct growth_limit growth, size_t limit);

void compared_units_print(const struct terminal *terminal, const struct compared_units *compared,
                          size_t limit);
void compared_units_json(struct json *json, const char *key, const struct compared_units *compared,
                         enum trace_measure measure, size_t limit);
