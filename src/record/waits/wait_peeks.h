// Looks at threads through /proc. Nothing here stops, signals or wakes one.
#pragma once

#include "record/waits/blocked_stack.h"
#include "record/waits/wait_threads.h"

// A zeroed one is ready.
struct wait_peeks {
    struct blocked_stack stack;
    int64_t credit; // nanoseconds of the recorder's CPU time
    uint64_t credited_until;
    size_t next; // the waiter at which the last sweep ran out of credit
    bool has_been_refused;
};

// Calls `visit` for each waiter that `is_due`, as far as a tenth of a CPU allows.
void wait_peeks_sweep(struct wait_peeks *peeks, struct wait_threads *threads,
                      bool (*is_due)(const struct waiter *waiter),
                      void (*visit)(struct wait_peeks *peeks, struct waiter *waiter));

// Sets the waiter's sighting. A blocked thread's site is unknown if it moved on meanwhile, or if
// this user may not read its memory.
void wait_peeks_sight(struct wait_peeks *peeks, struct waiter *waiter);

// Whether another look could improve on what is known of the current wait's site.
bool wait_peeks_could_help(const struct waiter *waiter);

// Gives the current wait the site of the sighting, if that is the better one.
void wait_peeks_adopt(struct waiter *waiter);

// The scheduler's counts for a thread. False if it is gone.
bool wait_peeks_count(const struct waiter *waiter, struct wait_counters *counters);

// Whether this kernel keeps those counts.
bool wait_peeks_can_count(void);

void wait_peeks_clear(struct wait_peeks *peeks);
