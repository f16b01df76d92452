// A managed runtime's section of the report.
#pragma once

#include "formats/json.h"
#include "query/findings/runtime_findings.h"
#include "query/source/source_map.h"
#include "render/terminal.h"

void runtime_print(const struct terminal *terminal, const struct runtime_findings *findings,
                   const struct source_map *map);

// Null if no runtime reported anything.
void runtime_json(struct json *json, const char *key, const struct runtime_findings *findings);
