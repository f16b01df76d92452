// Gives each of perf's records its meaning. The layouts follow from the attributes in perf.c.
#pragma once

#include "record/perf.h"

// rax to rsp, rip, and r8 to r15.
#define PERF_REGISTER_MASK 0xff01ffU

// In the recording's time.
uint64_t perf_record_time(const struct record_clock *clock, const struct perf_event_header *record);

void perf_records_play(struct perf *perf, const struct perf_event_header *record);
