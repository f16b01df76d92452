// The findings on one screen, and as JSON.
#pragma once

#include "formats/json.h"
#include "query/caveats.h"
#include "query/findings/findings.h"
#include "query/source/source_map.h"
#include "render/terminal.h"

// What to ask of the findings for each of the two forms.
struct findings_room report_room(const struct terminal *terminal, const struct filter *filter);
struct findings_room report_json_room(void);

void report_print(const struct terminal *terminal, const struct findings *findings,
                  const struct filter *filter, const struct source_map *map);

void report_json(struct json *json, const struct findings *findings, const struct caveats *caveats);
