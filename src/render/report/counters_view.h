// The program's counters, as a part of a larger page and as JSON.
#pragma once

#include "formats/json.h"
#include "query/findings/counters.h"
#include "render/terminal.h"

void counters_print(const struct terminal *terminal, const struct counters *counters, size_t limit);
void counters_json(struct json *json, const char *key, const struct counters *counters);
