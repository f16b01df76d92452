// Gives each of perf's records its meaning. The layouts follow from the attributes in perf.c.
#pragma once

#include "record/perf_rings.h"

// In the recording's time.
uint64_t perf_record_time(const struct record_clock *clock, const struct perf_event_header *record);

void perf_records_play(const struct perf_ring *ring, const struct perf_event_header *record);

// Counts records that did not fit, and tells the source's listeners.
void perf_records_lose(struct perf_rings *rings, uint64_t count);
