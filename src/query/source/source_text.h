// The text of a file that a recording names: from the recording if it is stored there, else from
// the disk.
#pragma once

#include "base/source_file.h"
#include "query/source/source_map.h"
#include "trace/reader.h"

enum source_state {
    SOURCE_UNAVAILABLE,
    SOURCE_SAME,
    SOURCE_EMBEDDED,
    SOURCE_CHANGED,
    SOURCE_UNCHECKED, // the recording has no hash of it
};

// The string of a file that some frame has. Zero, with an error, for any other path.
trace_string source_find(const struct trace *trace, const char *path, struct error *error);

// A scope's file is as its compiler was given it, and often relative. This is the absolute path
// with that ending, if the recording has exactly one; else `file` itself.
trace_string source_full_path(const struct trace *trace, trace_string file);

// From the disk only. The code must be cleared unless this fails.
bool source_read_from_disk(struct source_code *code, const struct trace *trace,
                           const struct source_map *map, trace_string file, struct error *error);

// The same for a path from a binary, which the recording may not name.
bool source_read_path(struct source_code *code, const struct source_map *map, const char *path,
                      struct error *error);

// Sets `text`, which the caller frees, or else `reason`.
enum source_state source_text(const struct trace *trace, const struct source_map *map,
                              trace_string file, char **text, struct error *reason);

// One line without its indentation, or "" unless the file is known to be as it was recorded. The
// caller frees it.
char *source_line(const struct trace *trace, const struct source_map *map, const char *path,
                  uint32_t line);
