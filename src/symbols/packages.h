// Says which Debian package holds the debug data of an installed file. dpkg's lists of files are
// read directly and once, since each run of `dpkg -S` reads them all again. Answers are cached.
#pragma once

#include "base/arena.h"
#include "base/map.h"

#include <stdbool.h>

struct packages {
    const char *database; // the folder of the lists; all else starts zeroed
    bool is_loaded;
    struct arena arena;
    struct map by_path_hash;
};

// "" if no package owns the file. Valid until the clear.
const char *packages_find_debug(struct packages *packages, const char *path);
void packages_clear(struct packages *packages);
