// Decides which frame of a stack is its site, by the rules of sites.h.
#pragma once

#include "query/stacks/sites.h"

struct site_finder;

// The flags are as in a profile.
struct site_finder *site_finder_make(const struct trace *trace, bool is_memory,
                                     bool has_scope_frames);
void site_finder_free(struct site_finder *finder);

// The site of an entry, without figures.
struct site site_finder_find(struct site_finder *finder, const struct profile_entry *entry);

// The same in two steps, for a caller that adds entries up by their row of `frames`.
uint32_t site_finder_frame(struct site_finder *finder, const struct profile_entry *entry);
struct site site_finder_describe(const struct site_finder *finder, uint32_t number,
                                 const struct profile_entry *entry);

// A row of `frames` that takes no rule into account, or zero for an empty stack.
uint32_t site_innermost_frame(const struct trace *trace, uint32_t stack);

// Who ended a wait, without a value.
struct site_waker site_finder_waker(struct site_finder *finder, const struct profile_entry *entry);
