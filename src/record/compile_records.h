// Plays the records of a runtime's compilations, and of the phases of those and of collections.
#pragma once

#include "record/agent_records.h"
#include "wire/compile_records.h"

record_player compile_play_begin, compile_play_phase_begin, compile_play_phase_end,
    compile_play_gc_kind, compile_play_source;

#define COMPILE_PLAYERS                                                 \
    [RECORD_COMPILE_BEGIN] = {compile_play_begin, 1, NEEDS_THREAD},     \
    [RECORD_PHASE_BEGIN] = {compile_play_phase_begin, 1, NEEDS_THREAD}, \
    [RECORD_PHASE_END] = {compile_play_phase_end, 1, NEEDS_THREAD},     \
    [RECORD_SOURCE] = {compile_play_source, 1, NEEDS_THREAD},           \
    [RECORD_GC_KIND] = {compile_play_gc_kind, 1, NEEDS_THREAD},

// Where the events of a thread go while its agent walks no stacks.
uint32_t compile_pinned_stack(struct thread *thread);
