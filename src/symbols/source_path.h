// One spelling for each source file, however the units that include it spell it.
#pragma once

#include "base/arena.h"

// `file` as a line table has it, in a unit compiled in `directory`, which may be NULL.
const char *source_path(struct arena *arena, const char *directory, const char *file);
