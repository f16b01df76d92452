// A managed runtime compiles, collects and starts up on the program's own threads. This narrows
// queries to what the user's code asked for.
#pragma once

#include "query/stacks/sites.h"

// Takes out of a selection what was done inside compilations, or inside collections.
void own_work_drop_compilations(struct selection *selection);
void own_work_drop_collections(struct selection *selection);

// By stack of scopes: whether it is inside a collection. The caller frees the array.
bool *own_work_collecting_stacks(const struct trace *trace);

// By stack: whether the program itself asks for a collection there. The caller frees the array.
bool *own_work_forcing_stacks(const struct trace *trace);

// The sites of a kind, less what lies under MARKER_COMPILER and what has no line of the user's.
// Their totals still include the latter. A kind that was not recorded has none. They must be
// cleared whether or not this fails.
bool own_work_sites(struct sites *sites, const struct selection *selection, const char *kind,
                    struct error *error);

// The same for a profile that the caller has made, which loses the compiler's entries.
struct sites own_work_sites_of(struct profile *profile);
