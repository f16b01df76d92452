// Plays the agent's records of the allocator and of mmap; wire/records.h lists their fields.
#pragma once

#include "record/agent/agent_records.h"

record_player memory_play_allocate;
record_player memory_play_free;
record_player memory_play_resize_begin;
record_player memory_play_resized;
record_player memory_play_resize_end;

record_player memory_play_map;
record_player memory_play_unmap;
record_player memory_play_protect;
record_player memory_play_discard;
record_player memory_play_remap_begin;
record_player memory_play_remapped;
record_player memory_play_remap_failed;
