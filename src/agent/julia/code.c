#include "agent/julia/parts.h"

const struct julia_part julia_code_part = {.sources = WIRE_ANY};
