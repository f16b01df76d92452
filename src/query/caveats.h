// What a view must say about the data behind it: what is cut off, lost or inexact.
#pragma once

#include "base/interner.h"
#include "query/stacks/profile.h"

// Distinct sentences without full stops, in `lines.texts`. They may quote the recording.
struct caveats {
    struct interner lines;
};

// Those that touch the selection's processes and `source`, or any source if that is NULL.
struct caveats caveats_make(const struct selection *selection, const char *source);
// The same for a profile's source, with what is particular to its kind.
struct caveats caveats_of_profile(const struct selection *selection, const struct profile *profile);
// The same without a word about other kinds.
struct caveats caveats_of_figures(const struct selection *selection, const struct profile *profile);
// As much of that as holds for any of a kind's events.
struct caveats caveats_of_kind(const struct selection *selection, const char *kind);
// That the file is cut off or was salvaged, if so. All of the above include it.
void caveats_add_early_end(struct caveats *caveats, const struct trace *trace);
void caveats_clear(struct caveats *caveats);

__attribute__((format(printf, 2, 3))) void caveats_add(struct caveats *caveats, const char *format,
                                                       ...);

void caveats_add_all(struct caveats *caveats, const struct caveats *more);

// Says how much was left out, if any was.
void caveats_add_idle(struct caveats *caveats, struct idle_time idle);

// The sum of the counts of the gaps of one type that touch the same.
uint64_t caveats_count(const struct selection *selection, const char *source,
                       enum trace_gap_type type);

// What the kernel counted beyond `sampled`, if that is much and the selection is the whole run;
// else zero. The start and end of a process are out of any sampler's reach.
uint64_t caveats_unsampled_cpu_time(const struct selection *selection, uint64_t sampled);
void caveats_add_unsampled(struct caveats *caveats, const struct selection *selection,
                           uint64_t sampled);
