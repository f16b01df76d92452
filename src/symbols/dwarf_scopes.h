// Finds the function around an address, and the calls that were inlined there. A unit's functions
// are indexed when the first address falls in the unit, and a function's calls likewise.
#pragma once

#include "base/map.h"

#include <elfutils/libdw.h>

// A function, or a call that was inlined into `caller`.
struct dwarf_scope {
    Dwarf_Die die;
    size_t caller_distance; // back to the caller in the same array; 0 for the function
};

// A zeroed one is ready for use.
struct dwarf_scopes {
    struct map units;
};

// The innermost scope, or NULL.
struct dwarf_scope *dwarf_scopes_find(struct dwarf_scopes *scopes, Dwarf_Die *unit,
                                      uint64_t address);
void dwarf_scopes_clear(struct dwarf_scopes *scopes);
