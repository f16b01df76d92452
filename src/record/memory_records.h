// Plays the agent's records of the allocator and of mmap; wire/records.h lists their fields.
#pragma once

#include "record/agent_records.h"

void memory_play_allocate(const struct played_record *record);
void memory_play_free(const struct played_record *record);
void memory_play_resize_begin(const struct played_record *record);
void memory_play_resized(const struct played_record *record);
void memory_play_resize_end(const struct played_record *record);

void memory_play_map(const struct played_record *record);
void memory_play_unmap(const struct played_record *record);
void memory_play_protect(const struct played_record *record);
void memory_play_discard(const struct played_record *record);
void memory_play_remap_begin(const struct played_record *record);
void memory_play_remapped(const struct played_record *record);
void memory_play_remap_failed(const struct played_record *record);
