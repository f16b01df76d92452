// The buffers, one for each CPU, that the perf events of one source write to.
#pragma once

#include "record/perf/perf.h"

struct perf_ring {
    struct stream stream;
    struct perf_rings *rings;
    int cpu, descriptor;
    struct perf_event_mmap_page *control;
    uint64_t head, tail;
    uint64_t released; // the tail that the kernel knows of
    struct twin_memory twin;
};

struct perf_rings {
    struct perf *perf;
    enum record_source source; // zero for the records of processes and their code
    bool is_spare;
    size_t size;
    ARRAY(struct perf_ring) cpus;
    uint64_t reported_lost;
    _Alignas(8) char whole_record[1 << 16]; // for one that wraps round its ring
};

// As large as `size`, or as this user may have.
struct perf_rings *perf_rings_open(struct perf *perf, enum record_source source, size_t size,
                                   struct error *error);
void perf_rings_close(struct perf_rings *rings);

// Adds them to the merge. Returns how full the fullest is, from 0 to 1.
double perf_rings_prepare(struct perf_rings *rings, struct merge *merge);

// Empties rings that are in no merge.
void perf_rings_skim(struct perf_rings *rings,
                     void (*read)(void *context, const struct perf_event_header *record),
                     void *context);

// perf_event_open, on the clock that all rings share.
int perf_open_event(struct perf_event_attr attributes, pid_t pid, int cpu);
