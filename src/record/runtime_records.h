// Plays the agent's records of a language runtime's events; wire/records.h lists their fields.
#pragma once

#include "record/agent_records.h"

record_player runtime_play_counter, runtime_play_code;
record_player runtime_play_gc_begin, runtime_play_gc_end, runtime_play_safepoint;
record_player runtime_play_dispatch, runtime_play_convert;
record_player runtime_play_object_allocate, runtime_play_object_free;
