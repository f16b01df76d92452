#include "record/agent/link.h"

#include "base/quantity.h"
#include "record/agent/agent_records.h"
#include "record/agent/quick_records.h"
#include "record/agent/repeat_records.h"
#include "record/agent/scope_records.h"
#include "record/code/jits.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    NOTABLE_WAIT = 20 * 1000 * 1000
};

// More than a process could write in a year.
static const uint64_t MOST_LOST_RECORDS = 1UL << 56;

bool link_is_safe_to_map(int file) {
    struct stat status;
    struct statfs system;
    int seals = fcntl(file, F_GET_SEALS);
    return seals >= 0 && seals & F_SEAL_SHRINK && fstat(file, &status) == 0 &&
           status.st_size >= WIRE_PAGE && fstatfs(file, &system) == 0 &&
           system.f_type != HUGETLBFS_MAGIC;
}

void link_note_damage(struct recording *recording, uint32_t pid) {
    recording_note(recording, 0,
                   "the data of process %u is damaged, and was recorded only in part: it "
                   "overwrote wick's memory",
                   pid);
}

struct link *link_create(struct recording *recording, uint32_t pid, int file) {
    struct stat status;
    void *header = MAP_FAILED;
    if (fstat(file, &status) == 0)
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
    if (total < link->lost_records || total > MOST_LOST_RECORDS) {
        link_note_damage(link->recording, link->pid);
        return;
    }
    link->lost_records = total;
    if (link->header->lost_messages)
        recording_note(link->recording, 0,
                       "a process or a library's names are missing: the program had no "
                       "descriptor to spare, or could not reach the recorder");
    recording_gap(link->recording, GAP_LOST, 0, link->process ? link->process->row.id : 0, &fresh);
}

static const char *advice_on_waits(const struct recording *recording) {
    if (!recording->heap_category)
        return "";
    return recording->options->sources & SOURCE_CALLS ? "; --only calls leaves out the allocations"
                                                      : "; --only scopes costs far less";
}

// Waits lengthen whatever scope is open, so they matter once they are a visible part of its time.
static void note_waits(const struct link *link) {
    const struct process *process = link->process;
    uint64_t waited = link->header->waited_ns;
    if (process && process->has_had_scopes && waited > NOTABLE_WAIT &&
        waited > (process->unit.end - process->unit.start) / 50)
        recording_note(link->recording, SOURCE_SCOPES,
                       "wall times include at least %s that process %u waited for the recorder%s",
                       quantity_format(waited, QUANTITY_NANOSECONDS).text, link->pid,
                       advice_on_waits(link->recording));
}

void link_hand_over_jit_files(struct link *link) {
    if (!link->process)
        return;
    ARRAY_EACH (file, link->jit_files)
        jits_add_file(link->process->code.jits, file->descriptor, file->format);
    link->jit_files.count = 0;
}

void link_detach(struct link *link) {
    link_hand_over_jit_files(link);
    if (link->is_detached)
        return;
    count_lost(link);
    note_waits(link);
    link->header->is_stopped = true;
    link->is_detached = true;
    if (link->process)
        link->process->link = NULL;
    link->process = NULL;
}

static void clear_ring(struct link_ring *ring) {
    free(ring->history.nodes.items);
    heap_patterns_clear(&ring->patterns);
    free(ring->names.items);
    free(ring->repeats.items);
    free(ring->summed.items);
}

void link_destroy(struct link *link) {
    link_detach(link);
    for (size_t number = 0; number < link->slots.count; number++) {
        struct link_slot *slot = link->slots.items[number];
        munmap(slot->events.shared, wire_slot_size(number));
        clear_ring(&slot->events);
        clear_ring(&slot->samples);
        free(slot->tracked.classes.items);
        free(slot);
    }
    free(link->slots.items);
    ARRAY_EACH (file, link->jit_files)
        close(file->descriptor);
    free(link->jit_files.items);
    munmap(link->header, WIRE_PAGE);
    close(link->file);
    free(link);
}

// At the place in the merge of its last record, so that the next process never adds to its memory.
static void finish(struct link *link) {
    if (link->process) {
        ARRAY_EACH (slot, link->slots)
            repeat_records_finish(&(*slot)->events);
        process_abandon_memory(link->process);
    }
    link_detach(link);
}

void link_give_up(struct link *link) {
    link_note_damage(link->recording, link->pid);
    link_detach(link);
}

// The first two words of any record, which are read once: the target could change them.
union record_start {
    struct wire_quick_record quick;
    struct {
        uint16_t type, word_count;
    };
};

static inline size_t record_size(union record_start start) {
    return sizeof start +
           (start.type >= RECORD_FIRST_QUICK ? 0 : start.word_count * sizeof(uint64_t));
}

static inline const uint64_t *peek(struct link_ring *ring, union record_start *start) {
    while (ring->tail != ring->head && !ring->slot->link->is_detached) {
        uint64_t offset = ring->tail & (ring->size - 1), room = ring->size - offset;
        uint64_t available = ring->head - ring->tail;
        const volatile uint64_t *words = (const uint64_t *)(ring->data + offset);
        start->quick.type_and_address = words[0];
        if (start->type == RECORD_WRAP && room <= available) {
            ring->tail += room;
        } else if (start->type == RECORD_REPEAT) {
            start->quick.stamp = ring->stamp;
            return (const uint64_t *)words;
        } else if (record_size(*start) > room || record_size(*start) > available) {
            link_give_up(ring->slot->link);
        } else {
            start->quick.stamp = words[1];
            return (const uint64_t *)words + 2;
        }
    }
    return NULL;
}

static bool play_next(struct link_ring *ring, union record_start start, const uint64_t *words,
                      uint64_t last_stamp) {
    ring->stamp = start.quick.stamp;
    if (start.type >= RECORD_QUICK_FREE)
        return quick_records_play(&ring, 1, last_stamp);
    if (start.type == RECORD_REPEAT)
        return repeat_records_play(ring);
    ring->tail += record_size(start);
    if (start.type == RECORD_QUICK_TIME)
        return true;
    if (start.type >= RECORD_FIRST_QUICK)
        return scope_play_quick(ring, start.quick);
    struct wire_record header;
    memcpy(&header, &start, sizeof header);
    return agent_records_play(ring, &header, words);
}

// A record whose time never comes would hold back the rest of its ring, without a word.
static bool set_next_stamp(struct link_ring *ring, union record_start start) {
    struct link *link = ring->slot->link;
    if (record_clock_is_future(&link->recording->clock, start.quick.stamp))
        link_give_up(link);
    ring->stream.next_stamp = link->is_detached ? STREAM_EMPTY : start.quick.stamp;
    ring->stream.team = start.type >= RECORD_QUICK_FREE ? link : NULL;
    return !link->is_detached;
}

// `next` is NULL if the ring has no more.
static void end_turn(struct link_ring *ring, const union record_start *next) {
    struct link *link = ring->slot->link;
    atomic_store_explicit(&ring->shared->tail, ring->tail, memory_order_release);
    if (next && set_next_stamp(ring, *next))
        return;
    ring->stream.next_stamp = STREAM_EMPTY;
    if (--link->busy_rings == 0 && link->is_complete)
        finish(link);
}

static void play(struct stream *stream, uint64_t last_stamp) {
    struct link_ring *ring = (struct link_ring *)stream;
    struct link *link = ring->slot->link;
    union record_start start = {0};
    const uint64_t *words = peek(ring, &start);
    uint64_t end = ring->tail + STREAM_BATCH * sizeof start;
    for (bool is_due = true; words && is_due;
         is_due = start.quick.stamp <= last_stamp && ring->tail < end) {
        if (!play_next(ring, start, words, last_stamp))
            link_give_up(link);
        words = peek(ring, &start);
    }
    end_turn(ring, words ? &start : NULL);
}

static void play_team(struct stream *const *streams, size_t count, uint64_t last_stamp) {
    struct link *link = ((struct link_ring *)streams[0])->slot->link;
    struct link_ring *rings[STREAM_TEAM] = {0};
    for (size_t index = 0; index < count; index++)
        rings[index] = (struct link_ring *)streams[index];
    if (!link->is_detached && !quick_records_play(rings, count, last_stamp))
        link_give_up(link);
    for (size_t index = 0; index < count; index++) {
        union record_start start;
        end_turn(rings[index], peek(rings[index], &start) ? &start : NULL);
    }
}

static void map_new_slots(struct link *link) {
    size_t count = link->header->slot_count;
    if (count < link->slots.count || count > WIRE_MAX_SLOTS ||
        wire_slot_offset(count) > link->file_size) {
        link_give_up(link);
        return;
    }
    for (size_t number = link->slots.count; number < count; number++) {
        struct wire_slot *shared = mmap(NULL, wire_slot_size(number), PROT_READ | PROT_WRITE,
                                        MAP_SHARED, link->file, (off_t)wire_slot_offset(number));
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
        slot->events = slot->samples =
            (struct link_ring){.stream = {.play = play, .play_team = play_team}, .slot = slot};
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
        link_give_up(ring->slot->link);
    *touched_bytes += ring->head < ring->size ? ring->head : ring->size;
    union record_start start;
    if (!peek(ring, &start) || !set_next_stamp(ring, start))
        return 0;
    ring->slot->link->busy_rings++;
    merge_add(merge, &ring->stream);
    return (double)(ring->head - ring->tail) / (double)ring->size;
}

double link_prepare(struct link *link, struct merge *merge) {
    map_new_slots(link);
    count_lost(link);
    if (link->header->is_recorder_stuck)
        link->header->is_recorder_stuck = false;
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
