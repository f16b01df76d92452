// Where source files are now, if they have moved since they were recorded.
#pragma once

#include "base/array.h"

// Rules of the form OLD=NEW, which it does not own. OLD is a folder or a file, or "." for all
// relative paths. The caller frees `rules.items`.
struct source_map {
    ARRAY(const char *) rules;
};

// `map` is a source_map. Returns NULL, or else what was expected.
const char *source_map_add(const char *rule, void *map);

// The path by the first rule that fits, which the caller frees, or NULL if none does.
char *source_map_apply(const struct source_map *map, const char *path);
