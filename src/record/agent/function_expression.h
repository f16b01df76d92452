// Parses what follows ":name=" in --scope and --unit.
//
//   name  = "str(" sum ")" | "class(" sum ")" | sum
//   sum   = value { ("+" | "-") number }
//   value = "arg" number | "*" value | "(" sum ")"
#pragma once

#include "wire/functions.h"

// Returns NULL, or what was expected.
const char *function_expression_parse(const char *text, struct wire_name_expression *expression);
