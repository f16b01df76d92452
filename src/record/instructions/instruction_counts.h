// Turns the counters of a process's threads into rows of the kinds `instructions` and `jumps`.
//
// Counters only rise, and so does what is worked out from them. Each look writes what has been
// added since the one before, so a count that is read in mid-run is made whole by the next.
#pragma once

#include <stdint.h>

struct process;
struct recording;

// `file` is the process's shared memory. It is duplicated, since the link may go first.
void instruction_counts_open(struct process *process, int file);

// Writes what has been counted since the last time, or drops it if the recording is paused or has
// not begun. It works after the process has died, and does nothing for one without counters.
void instruction_counts_write(struct process *process);

// After the last write. Adds what kept the counts from being exact to the catalog.
void instruction_counts_close(struct process *process);

// Drops what was counted during --delay, once that is over. Returns how long that is from now, or
// UINT64_MAX if there is nothing to wait for.
uint64_t instruction_counts_await_delay(struct recording *recording);
