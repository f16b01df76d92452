#include "record/link.h"

#include "record/agent_records.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LOOK_AHEAD_BYTES = 512
};

struct link *link_create(struct recording *recording, uint32_t pid, int file) {
    struct stat status;
    int seals = fcntl(file, F_GET_SEALS);
    void *header = MAP_FAILED;
    if (seals >= 0 && seals & F_SEAL_SHRINK && fstat(file, &status) == 0 &&
        status.st_size >= WIRE_PAGE)
        header = mmap(NULL, WIRE_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (header == MAP_FAILED) {
        close(file);
        return NULL;
    }
    struct link *link = allocate_zeroed(1, sizeof *link);
    *link = (struct link){.recording = recording,
                          .pid = pid,
                          .file = file,
                          .file_size = (uint64_t)status.st_size,
                          .header = header};
    return link;
}

static void count_lost(struct link *link) {
    uint64_t total = link->header->lost_records, fresh = total - link->lost_records;
    link->lost_records = total;
    recording_gap(link->recording, GAP_LOST, 0, link->process ? link->process->row.id : 0, &fresh);
}

void link_detach(struct link *link) {
    if (link->is_detached)
        return;
    count_lost(link);
    link->header->is_stopped = true;
    link->is_detached = true;
    if (link->process)
        link->process->link = NULL;
    link->process = NULL;
}

void link_destroy(struct link *link) {
    link_detach(link);
    for (size_t number = 0; number < link->slots.count; number++) {
        struct link_slot *slot = link->slots.items[number];
        munmap(slot->events.shared, wire_slot_size(number));
        free(slot->events.history.nodes.items);
        free(slot->samples.history.nodes.items);
        free(slot);
    }
    free(link->slots.items);
    munmap(link->header, WIRE_PAGE);
    close(link->file);
    free(link);
}

// At the place in the merge of its last record, so that the next process never adds to its memory.
static void finish(struct link *link) {
    if (link->process)
        process_abandon_memory(link->process);
    link_detach(link);
}

static void give_up(struct link *link) {
    recording_note(link->recording, 0,
                   "process %u was recorded only in part: it overwrote wick's memory", link->pid);
    link_detach(link);
}

// Copies the next record's header, since the target could change it between two reads.
static inline const struct wire_record *peek(struct link_ring *ring, struct wire_record *header) {
    while (ring->tail != ring->head && !ring->slot->link->is_detached) {
        uint64_t offset = ring->tail & (ring->size - 1), room = ring->size - offset;
        uint64_t available = ring->head - ring->tail;
        const volatile struct wire_record *record =
            (const struct wire_record *)(ring->data + offset);
        header->type = record->type;
        if (header->type == RECORD_WRAP && room <= available) {
            ring->tail += room;
            continue;
        }
        header->word_count = record->word_count;
        uint64_t size = sizeof *header + header->word_count * sizeof(uint64_t);
        if (size > room || size > available)
            break;
        header->small = record->small;
        header->stamp = record->stamp;
        return (const struct wire_record *)record;
    }
    if (ring->tail != ring->head && !ring->slot->link->is_detached)
        give_up(ring->slot->link);
    return NULL;
}

// A block's entry is mostly not in the cache, and waiting for it is most of what a free costs. So
// this runs some records ahead and starts the loads. It trusts nothing, since it changes nothing.
static void look_ahead(struct link_ring *ring, const struct process *process) {
    if (ring->ahead < ring->tail)
        ring->ahead = ring->tail;
    while (ring->ahead < ring->head && ring->ahead - ring->tail < LOOK_AHEAD_BYTES) {
        uint64_t offset = ring->ahead & (ring->size - 1);
        const struct wire_record *record = (const struct wire_record *)(ring->data + offset);
        if (record->type == RECORD_WRAP || ring->size - offset <= sizeof *record) {
            ring->ahead += ring->size - offset;
            continue;
        }
        __builtin_prefetch((const char *)record + 2 * LOOK_AHEAD_BYTES);
        __builtin_prefetch(block_map_find(&process->blocks, record->words[0]), 1);
        ring->ahead += sizeof *record + record->word_count * sizeof(uint64_t);
    }
}

static void play(struct stream *stream, uint64_t last_stamp) {
    struct link_ring *ring = (struct link_ring *)stream;
    struct link *link = ring->slot->link;
    struct wire_record header;
    const struct wire_record *record = peek(ring, &header);
    for (unsigned played = 0;
         record && played < STREAM_BATCH && (!played || header.stamp <= last_stamp); played++) {
        if (!agent_records_play(ring, &header, record->words))
            give_up(link);
        ring->tail += sizeof header + header.word_count * sizeof(uint64_t);
        if (link->process)
            look_ahead(ring, link->process);
        record = peek(ring, &header);
    }
    atomic_store_explicit(&ring->shared->tail, ring->tail, memory_order_release);
    stream->next_stamp = record ? header.stamp : STREAM_EMPTY;
    if (!record && --link->busy_rings == 0 && link->is_complete)
        finish(link);
}

static void map_new_slots(struct link *link) {
    size_t count = link->header->slot_count;
    for (size_t number = link->slots.count; number < count && number < WIRE_MAX_SLOTS; number++) {
        struct wire_slot *shared = MAP_FAILED;
        if (wire_slot_offset(number + 1) <= link->file_size)
            shared = mmap(NULL, wire_slot_size(number), PROT_READ | PROT_WRITE, MAP_SHARED,
                          link->file, (off_t)wire_slot_offset(number));
        if (shared == MAP_FAILED) {
            recording_note(link->recording, 0,
                           "process %u was recorded only in part: wick cannot map "
                           "the memory of its threads",
                           link->pid);
            link_detach(link);
            return;
        }
        struct link_slot *slot = allocate_zeroed(1, sizeof *slot);
        slot->link = link;
        slot->events = slot->samples = (struct link_ring){.stream.play = play, .slot = slot};
        slot->events.shared = &shared->events;
        slot->events.data = wire_event_data(shared);
        slot->events.size = wire_event_ring_size(number);
        slot->samples.shared = &shared->samples;
        slot->samples.data = wire_sample_data(shared);
        slot->samples.size = WIRE_SAMPLE_RING_SIZE;
        ARRAY_PUSH(link->slots, slot);
    }
}

static double prepare_ring(struct link_ring *ring, struct merge *merge, uint64_t *touched_bytes) {
    ring->head = atomic_load_explicit(&ring->shared->head, memory_order_acquire);
    if (ring->head - ring->tail > ring->size || ring->head % sizeof(uint64_t))
        give_up(ring->slot->link);
    *touched_bytes += ring->head < ring->size ? ring->head : ring->size;
    struct wire_record header;
    if (!peek(ring, &header))
        return 0;
    ring->stream.next_stamp = header.stamp;
    ring->slot->link->busy_rings++;
    merge_add(merge, &ring->stream);
    return (double)(ring->head - ring->tail) / (double)ring->size;
}

double link_prepare(struct link *link, struct merge *merge) {
    map_new_slots(link);
    count_lost(link);
    double fullest = 0;
    uint64_t touched_bytes = 0;
    link->busy_rings = 0;
    ARRAY_EACH (slot, link->slots) {
        double events = prepare_ring(&(*slot)->events, merge, &touched_bytes);
        double samples = prepare_ring(&(*slot)->samples, merge, &touched_bytes);
        fullest = events > fullest ? events : fullest;
        fullest = samples > fullest ? samples : fullest;
    }
    if (link->process)
        link->process->watch.shared_bytes = touched_bytes;
    if (!link->busy_rings && link->is_complete)
        finish(link);
    return fullest;
}
