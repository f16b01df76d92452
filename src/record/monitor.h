// Polls the kernel for what no hook or event reports: resident sizes, discarded pages that are in
// use again, and the CPU time that no sampler sees.
#pragma once

#include "record/process.h"

// Call before the round's clock reading, and monitor_record after its merge. That order makes sure
// that no unmerged call explains a page that was seen resident.
void monitor_look(struct recording *recording);
void monitor_record(struct recording *recording);

// Names the process by what /proc says now, if it is still there. `tid` is a live thread of it.
void monitor_read_command(struct process *process, uint32_t tid);
void monitor_read_name(struct thread *thread);

// For a process that was running before the recording: its CPU time so far is not to be counted.
void monitor_skip_past(struct process *process);
