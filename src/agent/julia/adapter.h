// Makes an unmodified Julia report the runtime events of wick.h.
//
// Each part patches the entries of the functions that it needs, because interposing a symbol misses
// the calls that libjulia-internal makes to itself. A part that cannot find its hook says so and
// stays off; the others go on.
#pragma once

#include <link.h>

// Call for each module once it is mapped, before its code runs.
void julia_notice_module(const struct link_map *module);
