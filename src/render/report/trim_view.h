// The likely blockers of a --trim build, for people and as JSON.
#pragma once

#include "formats/json.h"
#include "query/caveats.h"
#include "query/findings/trim_blockers.h"
#include "query/source/source_map.h"
#include "render/terminal.h"

void trim_print(const struct terminal *terminal, const struct trim_blockers *blockers,
                const struct source_map *map);
void trim_json(struct json *json, const struct trim_blockers *blockers,
               const struct caveats *caveats);
