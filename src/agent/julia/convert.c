#include "agent/julia/parts.h"

const struct julia_part julia_convert_part = {.sources = WIRE_DISPATCH};
