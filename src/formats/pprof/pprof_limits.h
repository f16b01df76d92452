// A few bytes of a pprof profile can stand for a message, a long text or many frames, and gzip
// makes them a thousand times fewer still. These refuse a profile by what it stands for, before the
// work.
#pragma once

#include "formats/pprof/pprof_tables.h"

// Reads the rest of the input. Free it with pprof__profile__free_unpacked.
Pprof__Profile *pprof_unpack(struct input *input, struct error *error);

bool pprof_check_limits(struct pprof_tables *tables, struct error *error);
