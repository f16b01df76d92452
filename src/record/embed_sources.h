// Stores in a finished recording the source files that its frames name. Doing so after the run
// costs the program nothing, and the hashes tell which files are still as they were.
#pragma once

#include "base/output_file.h"
#include "record/other_users.h"

#include <stdint.h>

struct embedding {
    uint64_t stored;
    uint64_t changed;      // files left out as they changed or went after they were hashed
    uint64_t closed;       // files left out as the program's user may not read them
    uint64_t without_room; // files left out to keep within the size
    uint64_t size;         // of the recording afterwards
};

// The recording is a regular file, still open: its name may have come to mean another. `max_size`
// is zero for none.
bool embed_sources(const struct output_file *recording, const struct other_users *users,
                   uint64_t max_size, struct embedding *result, struct error *error);
