// Gives each thread that runs a counting copy its own counters, in shared memory.
//
// A copy finds them through the gs base, which a new thread or process inherits. It also tests a
// thread-local byte, and calls in here if that is clear. So a thread needs no hook at its start,
// and keeps its counters until the kernel says that it is gone.
#pragma once

#include "wire/copy_code.h"

// Watches for the forks that run no handlers. Call before libc's functions are counted.
void copy_counters_initialise(void);

// Returns NULL, or why no copy may be installed. Sets the ready byte and the attaching function.
const char *copy_counters_prepare(struct copy_place *place);

// In a forked child: lets go of the parent's counters.
void copy_counters_restart(void);
