// What a program that asks many questions of one recording keeps between them. Summaries change no
// answer. Each part is made when it is first needed, by whichever thread needs it, and lasts until
// the trace is closed.
#pragma once

#include "trace/reader.h"

// From now on every query uses summaries where it can. One question alone is quicker without.
void summaries_keep(const struct trace *trace);

// The rest is private to this layer. A part is NULL if summaries are not kept, or if it met a
// malformed block: the query then reads the file, and fails only if it needs that block.
const struct peers *summaries_peers(const struct trace *trace);
const struct tape *summaries_tape(const struct trace *trace);
const struct span_summaries *summaries_spans(const struct trace *trace);

// The tape if it is ready; never waits.
const struct tape *summaries_ready_tape(const struct trace *trace);
