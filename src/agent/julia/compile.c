#include "agent/julia/parts.h"

const struct julia_part julia_compile_part = {.sources = WIRE_COMPILE};
