// The source `cross-calls`: the interrupts that the program's threads send to other CPUs.
//
// ipi:ipi_send_cpu and ipi_send_cpumask fire for each one that is really sent, but name the same
// handler for every function call. The function comes from csd:csd_queue_cpu, which fires on the
// same CPU just before. A kernel without those has tlb:tlb_flush, which shows only shootdowns.
#pragma once

#include "record/watchers.h"

extern const struct watcher cross_calls_watcher;
