// Starts the agent in a new program, and again in each forked child.
#pragma once

#include "agent/state.h"

// Starts recording in a child whose fork ran no handlers. Does nothing before the agent's
// constructor.
void agent_restart(void);

// Whether the agent is recording.
static inline bool agent_ensure_started(void) {
    if (__builtin_expect(agent_process.status == AGENT_UNSTARTED, 0))
        agent_restart();
    return agent_is_recording();
}
