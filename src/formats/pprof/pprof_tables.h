// Follows the references in a pprof profile, from a sample down to its frames' texts. One that
// leads nowhere reads as empty and is remembered, so one check can follow many.
#pragma once

#include "base/map.h"
#include "formats/importer.h"
#include "formats/pprof/pprof.h"

struct pprof_tables {
    struct import *import;
    const Pprof__Profile *profile;
    struct map mappings, functions, locations; // by id: the message
    struct map first_frames; // by a location's id: its index in `frames`, plus one
    ARRAY(uint32_t) frames;  // the builder's, outermost first, and then a zero
    uint64_t unnamed_count;  // of locations

    const char *missing; // what the first such reference was to, or NULL
    uint64_t missing_id;
};

struct pprof_tables pprof_tables_make(struct import *import, const Pprof__Profile *profile);
void pprof_tables_clear(struct pprof_tables *tables);

struct slice pprof_text(struct pprof_tables *tables, int64_t index);

// An outermost frame that is called `process` stands for the process.
uint32_t pprof_stack(struct pprof_tables *tables, const Pprof__Sample *sample,
                     struct slice process);

// Fails if a reference led nowhere, and notes the locations that had no names.
bool pprof_tables_check(const struct pprof_tables *tables, struct error *error);
