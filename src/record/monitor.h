// Polls the kernel for what no hook or event reports: resident sizes, discarded pages that are in
// use again, and the CPU time that no sampler sees.
#pragma once

#include "record/process.h"

// Call before the round's clock reading, and monitor_record after its merge. That order makes sure
// that no unmerged call explains a page that was seen resident.
void monitor_look(struct recording *recording);
void monitor_record(struct recording *recording);

// Names the process by what /proc says now, if it is still there.
void monitor_read_command(struct process *process);
