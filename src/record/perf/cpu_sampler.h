// CPU samples through perf. The agent takes those that perf cannot.
#pragma once

#include "record/perf/perf.h"

// Starts sampling, and says so in the recording's settings.
bool cpu_sampler_open(struct perf_listener *listener, struct perf *perf, struct error *error);
