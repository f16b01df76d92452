#include "agent/julia/parts.h"

const struct julia_part julia_object_part = {.sources = WIRE_OBJECTS};
