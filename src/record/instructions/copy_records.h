// Plays what the agent says of the counting copies that it was given.
#pragma once

#include "record/agent/agent_records.h"

record_player copy_play_copies, copy_play_copy;

// The module that had this bias has been unloaded.
void copy_records_unload(struct process *process, const struct module *module, uint64_t bias);
