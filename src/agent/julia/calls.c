#include "agent/julia/parts.h"

const struct julia_part julia_call_part = {.sources = WIRE_CALLS};
