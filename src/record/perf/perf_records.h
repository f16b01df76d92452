// Gives each of perf's records its meaning. The layouts follow from the attributes in perf.c.
#pragma once

#include "record/code/mapped_files.h"
#include "record/perf/perf_rings.h"

// What every event's sample_type has.
#define PERF_RECORD_IDENTITY (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

// The thread that made the record.
uint32_t perf_record_tid(const struct perf_event_header *record);

struct perf_fork {
    uint32_t creator, child; // tids
    uint64_t time;           // on perf's own clock
};

struct perf_fork perf_record_fork(const struct perf_event_header *record);

// In the recording's time.
uint64_t perf_record_time(const struct record_clock *clock, const struct perf_event_header *record);

// A thread of the process has mapped code, as a record or /proc says.
void perf_records_map(struct process *process, uint32_t tid, const struct mapped_file *file);

void perf_records_play(struct perf_ring *ring, const struct perf_event_header *record);

// Counts records that did not fit, and tells the source's listeners.
void perf_records_lose(struct perf_rings *rings, uint64_t count);
