// The list of units, for people and as JSON. Each shows at most `limit` rows, and gives the time of
// the peak of `measure`.
#pragma once

#include "formats/json.h"
#include "query/units.h"
#include "render/terminal.h"

void units_print(const struct terminal *terminal, const struct units *units,
                 enum trace_measure measure, size_t limit);

// Indented and with the main columns only, as a part of a larger page.
void units_print_brief(const struct terminal *terminal, const struct units *units,
                       enum trace_measure measure, size_t limit);

void units_json(struct json *json, const char *key, const struct units *units,
                enum trace_measure measure, size_t limit);

void unit_json(struct json *json, const char *key, const struct units *units,
               const struct unit_row *row, enum trace_measure measure);

// The same into an open object.
void unit_json_fields(struct json *json, const struct units *units, const struct unit_row *row,
                      enum trace_measure measure);

// "level=hot tier=2", which the caller frees.
char *units_tag_text(const struct units *units, const struct unit_row *row);
