// The tables and columns that a query can ask for.
#pragma once

#include "render/terminal.h"

void sql_print_schema(const struct terminal *terminal);
void sql_print_schema_json(FILE *stream);
