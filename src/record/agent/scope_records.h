// Plays the agent's records of names, scopes and units; wire/records.h lists their fields.
#pragma once

#include "record/agent/agent_records.h"

// RECORD_QUICK_BEGIN or RECORD_QUICK_END. Returns false if no agent would write it.
bool scope_play_quick(struct link_ring *ring, struct wire_quick_record record);

record_player scope_play_name, scope_play_task, scope_play_pause, scope_play_thread_exit;
record_player scope_play_unit_begin, scope_play_unit_tag, scope_play_unit_end;
record_player scope_play_unit_handle, scope_play_unit_enter, scope_play_unit_leave;

// The name that a number stands for in the record's ring. It is a stand-in if that was lost.
struct ring_name *scope_name(struct link_ring *ring, uint64_t number);

// That of a scope with this name.
uint32_t scope_location(struct link_ring *ring, uint64_t number);

// Opens the unit that the record's first field names. The caller begins the activity.
struct activity scope_open_unit(const struct played_record *record);
