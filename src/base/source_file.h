// Source files on this machine, and the hash by which a recording knows each.
#pragma once

#include <stdint.h>

// The content with a zero after it, which the caller frees. NULL unless `path` is absolute and
// names a readable regular file of moderate size.
char *source_file_read(const char *path, uint64_t *hash);
