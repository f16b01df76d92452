// Turns the calls of an interpreted script into scopes, and counts them.
//
// A fiber is a task. A forked child starts with the calls that its parent had open. Where the outer
// calls are not known, after lost records for one, the stack starts at [truncated].
#pragma once

#include "record/agent/agent_records.h"

record_player script_play_enter, script_play_leave, script_play_fiber, script_play_fork,
    script_play_restart;

// At the end: says so if `calls` was asked for and nothing had any to report.
void script_records_report(struct recording *recording);
