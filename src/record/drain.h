// The recorder's main loop: merges all rings into the file, round by round.
#pragma once

#include "record/agents.h"
#include "record/launch.h"
#include "record/perf.h"

enum drain_end {
    DRAIN_PROGRAM_ENDED,
    DRAIN_DURATION_REACHED,
    DRAIN_SIZE_REACHED,
    DRAIN_WRITE_FAILED,
};

// `perf` may be NULL. The error is set for DRAIN_WRITE_FAILED.
enum drain_end drain_run(struct recording *recording, struct launch *launch, struct agents *agents,
                         struct error *error);
