// Single lines of the source files that a listing quotes, each file read once.
#pragma once

#include "query/caveats.h"
#include "query/source/source_text.h"

// Set the first three in a zeroed one.
struct source_lines {
    const struct trace *trace;
    const struct source_map *map;
    struct caveats *caveats; // gets the files that are missing or were edited

    struct interner paths;
    ARRAY(struct source_lines_file {
        char *text;
        text_array lines;
    })
    files;
};

// A line without its indentation, or "" if there is none. It lasts until `sources` is cleared.
const char *source_lines_get(struct source_lines *sources, const char *path, uint32_t line);
void source_lines_clear(struct source_lines *sources);
