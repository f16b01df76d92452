// Plays the agent's records of regions and backing; wire/records.h lists their fields.
#pragma once

#include "record/agent/agent_records.h"

record_player region_play_create, region_play_allocate, region_play_backing, region_play_destroy;
record_player region_play_mark, region_play_rewind;
record_player region_play_allocate_block, region_play_free_block;
record_player region_play_unit_backing;
