// Annotated functions as a listing, and as JSON.
#pragma once

#include "formats/json.h"
#include "query/annotation/annotations.h"
#include "query/source/source_lines.h"
#include "render/terminal.h"

// A brief listing leaves out the blocks that never ran, or that have no samples.
void annotations_print(const struct terminal *terminal, const struct annotations *annotations,
                       struct source_lines *sources, bool is_brief);

const char *instruction_flow_name(enum instruction_flow flow);

// One array, with a row for each instruction.
void annotations_json(struct json *json, const struct annotations *annotations);
