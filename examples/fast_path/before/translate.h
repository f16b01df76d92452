#pragma once

#include "../map.h"

// The host's address for a guest's, or zero if no segment holds it.
uint64_t translate(struct map *map, uint64_t address);
