// Plays the records of wire/call_records.h.
#pragma once

#include "record/agent_records.h"
#include "wire/call_records.h"

record_player call_play_site, call_play_counters;

#define CALL_PLAYERS                                   \
    [RECORD_SITE] = {call_play_site, 2, NEEDS_THREAD}, \
    [RECORD_SITE_COUNTERS] = {call_play_counters, 2, NEEDS_THREAD},
