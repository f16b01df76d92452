// Plays the records of wire/code_sites.h.
#pragma once

#include "record/agent/agent_records.h"
#include "wire/code_sites.h"

record_player call_play_site, call_play_counters;
