// Plays the records of a runtime's compilations, and of the phases of those and of collections.
#pragma once

#include "record/agent/agent_records.h"

record_player compile_play_begin, compile_play_phase_begin, compile_play_phase_end,
    compile_play_gc_kind, compile_play_source;

// Where the events of a thread go while its agent walks no stacks.
uint32_t compile_pinned_stack(struct thread *thread);
