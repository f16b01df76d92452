#include "record/perf/perf_twins.h"

#include "base/allocate.h"

#include <linux/perf_event.h>

enum {
    POINTER_BITS = 48
};

static void free_choices(struct map *choices) {
    if (choices)
        map_clear(choices);
    free(choices);
}

static struct map *choices_of(struct perf_twins *twins, uint32_t tid) {
    struct map *choices = map_get_pointer(&twins->threads, tid);
    if (!choices) {
        choices = allocate_zeroed(1, sizeof *choices);
        map_put(&twins->threads, tid, (uint64_t)choices);
    }
    return choices;
}

bool perf_twins_keep(struct perf_twins *twins, struct twin_memory *ring, int cpu,
                     const void *listener, struct twin_record record) {
    struct twin_record last = ring->last;
    bool is_alike = last.type == record.type && last.tid == record.tid;
    ring->last = record;
    // The tid is free for another thread from here on. Twin exits follow each other at once.
    if (record.type == PERF_RECORD_EXIT) {
        free_choices((struct map *)map_remove(&twins->threads, record.tid));
        return !is_alike;
    }
    struct map *choices = choices_of(twins, record.tid);
    uint64_t slot = (uint64_t)cpu << POINTER_BITS | (uint64_t)listener;
    // Some kernels prepare a software event's sample once, so that all twins bear the first's id.
    bool is_copy = is_alike && last.time == record.time && last.id == record.id;
    if (is_copy && ring->was_kept)
        return false;
    if (is_copy || !map_get(choices, slot))
        map_put(choices, slot, record.id);
    return ring->was_kept = map_get(choices, slot) == record.id;
}

void perf_twins_clear(struct perf_twins *twins) {
    MAP_EACH (entry, twins->threads)
        free_choices((struct map *)entry->value);
    map_clear(&twins->threads);
}
