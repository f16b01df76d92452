// The outline of phases and the program's counters, as parts of a larger page and as JSON.
#pragma once

#include "formats/json.h"
#include "query/counters.h"
#include "query/phases.h"
#include "render/terminal.h"

void phases_print(const struct terminal *terminal, const struct phases *phases);
void phases_json(struct json *json, const char *key, const struct phases *phases);

void counters_print(const struct terminal *terminal, const struct counters *counters, size_t limit);
void counters_json(struct json *json, const char *key, const struct counters *counters);
