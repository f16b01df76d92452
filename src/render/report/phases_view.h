// The outline of phases, as a part of a larger page and as JSON.
#pragma once

#include "formats/json.h"
#include "query/findings/phases.h"
#include "render/terminal.h"

void phases_print(const struct terminal *terminal, const struct phases *phases);
void phases_json(struct json *json, const char *key, const struct phases *phases);
