// The recorder's main loop: merges all rings into the file, round by round.
#pragma once

#include "record/agent/agents.h"
#include "record/attach.h"
#include "record/launch.h"
#include "record/perf/perf.h"

enum drain_end {
    DRAIN_PROGRAM_ENDED,
    DRAIN_DURATION_REACHED,
    DRAIN_SIZE_REACHED,
    DRAIN_INTERRUPTED,
    DRAIN_WRITE_FAILED,
};

// What is recorded: one of the two is NULL.
struct drain_target {
    struct launch *launch;
    struct attachment *attachment;
};

// The error is set for DRAIN_WRITE_FAILED.
enum drain_end drain_run(struct recording *recording, struct drain_target target,
                         struct agents *agents, struct error *error);
