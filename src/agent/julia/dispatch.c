#include "agent/julia/parts.h"

const struct julia_part julia_dispatch_part = {.sources = WIRE_DISPATCH};
