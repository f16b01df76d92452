// Source files on this machine, and the hash by which a recording knows each.
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    SOURCE_MOST_SHOWN_BYTES = 8 << 20
};

// Fails unless `path` is absolute and names a readable regular file of moderate size. A hash can
// give a short secret away, so a file that is closed to others must also be source code.
bool source_file_hash(const char *path, uint64_t *hash);

// A recording may name any path, so only source code is ever shown: a regular file of text, not
// too large, that has a source-code extension once links are resolved.
struct source_code {
    char *path; // absolute, and without links
    char *text;
    uint64_t hash;
};

// Holds nothing after a failure.
bool source_code_read(struct source_code *code, const char *path, struct error *error);
void source_code_clear(struct source_code *code);

bool source_code_check_name(const char *path, struct error *error);
