// The qualified names of functions in DWARF.
//
// A mangled name is used where there is one. gcc gives none to static functions and lambdas, so
// their names are put together from the namespaces, types and functions around them.
#pragma once

#include "base/arena.h"
#include "base/map.h"

#include <elfutils/libdw.h>

// A zeroed one is ready for use. The keys are the addresses of entries in memory.
struct dwarf_names {
    struct arena arena;
    struct map names;
    struct map children; // to a range_table, since an entry does not know its parent
};

// The name of a function or an inlined call, valid until the clear. NULL if it has none.
const char *dwarf_names_get(struct dwarf_names *names, Dwarf_Die *die);
void dwarf_names_clear(struct dwarf_names *names);
