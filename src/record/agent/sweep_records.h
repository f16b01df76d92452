// Plays the collections of agent/tracked.h: ends the dead objects, and counts those that survive
// their first.
#pragma once

#include "record/agent/agent_records.h"

record_player sweep_play_begin, sweep_play, sweep_play_end;
