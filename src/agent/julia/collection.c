#include "agent/julia/parts.h"

const struct julia_part julia_collection_part = {.sources = WIRE_GC};
