// Waits where perf is refused, from polling alone.
//
// The scheduler counts how long each thread has run, and how long it has been kept from a CPU. The
// rest of the time it was blocked, and that is charged to the waits that the polls find it in. So
// a thread's total is right, and the line between two waits is off by up to the time between polls.
#pragma once

#include "record/waits/wait_peeks.h"

// Reads /proc. Call before the merge, so that the contexts can catch up with what it finds.
void wait_polls_look(struct wait_threads *threads, struct wait_peeks *peeks);

// Call after the merge.
void wait_polls_settle(struct wait_threads *threads);

// The thread, or the recording, has ended at about that time.
void wait_polls_finish(struct wait_threads *threads, struct waiter *waiter, uint64_t time);
