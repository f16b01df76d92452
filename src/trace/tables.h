// Builds a trace's tables from its blocks. Private to this layer.
#pragma once

#include "trace/reader.h"

// Gives every table its row 0.
void tables_create(struct trace *trace);
void tables_destroy(struct trace *trace);

// Adds the rows of a block whose table is below TABLE_LIMIT. On malformed content it fails, and
// adds none.
bool tables_load(struct trace *trace, const struct trace_block *block, struct error *error);

// Once all blocks are loaded: ends open units and gives every location a name.
void tables_finish(struct trace *trace);
