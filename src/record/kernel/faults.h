// The source `faults`: every page fault, minor or major, from perf's software events.
//
// The stack is taken when a fault begins, into spare rings, and the fault is counted when it has
// been served. When the spare rings overflow, a fault keeps its count and its innermost frames.
#pragma once

#include "record/watchers.h"

extern const struct watcher faults_watcher;
