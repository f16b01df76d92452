#include "agent/julia/parts.h"

const struct julia_part julia_task_part = {.sources = WIRE_ANY};
