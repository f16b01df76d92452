// The source `events`: a sample each time that a perf counter has risen by its period.
//
// What the samples leave over is read from the counter at the end, and written under a marker, so
// that the weights add up to the counter.
#pragma once

#include "record/watchers.h"

extern const struct watcher counters_watcher;
