// convert_origin.h for Julia 1.10, whose line tables give an inlined call only a name, module, file
// and line. Methods are found by those, and types by what the statements prove.
#pragma once

#include "agent/julia/convert_origin.h"

bool convert_lines_learn(void);

// Finds only a conversion that was inlined, but sets the place of any statement.
bool convert_lines_find(const struct julia_code *code, struct conversion_origin *origin);

bool convert_lines_is_implicit(const struct julia_code *code,
                               const struct conversion_origin *origin);
const char *convert_lines_print(struct julia_text *text, const struct julia_code *code,
                                const struct conversion_origin *origin);
