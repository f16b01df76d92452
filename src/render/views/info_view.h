// What a recording holds and lacks, for people and as JSON.
#pragma once

#include "formats/json.h"
#include "query/inventory.h"
#include "render/terminal.h"

void info_print(const struct terminal *terminal, const struct inventory *inventory);
void info_json(struct json *json, const struct inventory *inventory);

// "no names", "no lines" or "unreadable".
const char *info_module_lack(const struct trace_module *module);
