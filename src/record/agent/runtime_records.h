// Plays the agent's records of a language runtime's events; wire/records.h lists their fields.
#pragma once

#include "record/agent/agent_records.h"

record_player runtime_play_counter, runtime_play_code;
record_player runtime_play_gc_begin, runtime_play_gc_end, runtime_play_safepoint;
record_player runtime_play_dispatch, runtime_play_calls, runtime_play_convert;
record_player runtime_play_object_allocate, runtime_play_object_free;

// Adds an event whose weight is its count to the recording's sums, in the thread's context.
void runtime_count(struct thread *thread, enum record_source source, const char *kind,
                   struct trace_event event);

// The class of the thread's objects that have the key's stack, label and sizes.
ledger_index runtime_object_class(struct thread *thread, struct trace_class key);
