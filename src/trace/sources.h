// What a recording knows of source files: their hashes, and the text of those that it stores.
#pragma once

#include "trace/reader.h"

// NULL if the file was not hashed.
const struct trace_source_file *sources_find_hash(const struct trace *trace, trace_string path);

// The text, which the caller frees. NULL if it is not stored, or is not fit to show.
char *sources_read_embedded(const struct trace *trace, trace_string path);
