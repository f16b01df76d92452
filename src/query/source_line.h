// The text of a site's line. A recording holds only a hash of each source file, so the text comes
// from the disk, and only from a file that is still what it was.
#pragma once

#include "trace/reader.h"

// Without its indentation, or "" if it cannot be had. The caller frees it.
char *source_line(const struct trace *trace, const char *path, uint32_t line);
