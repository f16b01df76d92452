// CPU sampling through perf events: one for each CPU, inherited by all that the program starts.
#pragma once

#include "record/merge.h"
#include "record/recording.h"

#include <linux/perf_event.h>
#include <sys/types.h>

struct perf_ring {
    struct stream stream;
    struct perf *perf;
    int descriptor;
    struct perf_event_mmap_page *control;
    uint64_t head, tail;
};

struct perf {
    struct recording *recording;
    ARRAY(struct perf_ring) rings;
    size_t ring_size;
    bool counts_lost; // the kernel keeps a count, which is right even if no later record reports it
    uint64_t reported_lost;
    struct perf_unwinder *unwinder;
    _Alignas(8) char whole_record[1 << 16]; // for one that wraps round its ring
};

enum perf_access {
    PERF_REFUSED,
    PERF_USER,
    PERF_KERNEL,
};

// What this user may sample. Where that is nothing, the error says why.
enum perf_access perf_probe(struct error *error);

// Samples `pid` from its next exec on, and says so in the recording's settings.
struct perf *perf_open(struct recording *recording, pid_t pid, struct error *error);
void perf_close(struct perf *perf);

// The nanoseconds in which a busy CPU fills its ring.
uint64_t perf_ring_duration(const struct perf *perf);

// Adds the rings to the merge. Returns how full the fullest is, from 0 to 1.
double perf_prepare(struct perf *perf, struct merge *merge);
