// What the counts say about the paths through functions, in a report and above a listing.
#pragma once

#include "formats/json.h"
#include "query/annotation/annotations.h"
#include "render/terminal.h"

// The totals of a counted function, its dominant path and the advice, each after `lead`.
void path_print(const struct terminal *terminal, const struct annotation *annotation,
                const char *lead);

// The report's section, if any function was counted.
void paths_print(const struct terminal *terminal, const struct annotations *counted);
void paths_json(struct json *json, const char *key, const struct annotations *counted);
