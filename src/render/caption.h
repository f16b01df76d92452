// The words that head a view: what is weighed, in which program, and how it was narrowed. Each
// function returns printable text that the caller frees.
#pragma once

#include "query/stacks/profile.h"

#define CAPTION_SAMPLED " (sampled)"

// "Peak memory", "CPU time".
char *caption_kind(const char *kind);

// The same, with what the selection adds: "Peak memory in regions", "Off-CPU time (sampled)".
char *caption_title(const struct selection *selection, const struct query *query);

// "312 MiB in 1,204 blocks".
char *caption_amount(uint64_t total, enum quantity_unit unit, uint64_t count, const char *counted);

// The same for a profile, with its measure and the time of its peak.
char *caption_total(const struct profile *profile, const struct query *query);

// The chosen unit's name, or else the recorded command, shortened to `width` columns.
char *caption_subject(const struct trace *trace, const struct filter *filter, size_t width);

// "unit 3, 1.000s to 2.000s", or "" if nothing is filtered.
char *caption_filter(const struct filter *filter);
