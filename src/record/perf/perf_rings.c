#include "record/perf/perf_rings.h"

#include "record/perf/perf_records.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    SMALLEST_RING = 64 << 10,
    ALL_RINGS = 128 << 20, // of one source
    RELEASES_PER_LAP = 64,
};

int perf_open_event(struct perf_event_attr attributes, pid_t pid, int cpu) {
    attributes.size = sizeof attributes;
    attributes.exclude_hv = true;
    attributes.use_clockid = true;
    attributes.clockid = CLOCK_MONOTONIC;
    return (int)syscall(SYS_perf_event_open, &attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static const struct perf_event_header *peek(struct perf_ring *ring) {
    if (ring->tail == ring->head)
        return NULL;
    struct perf_rings *rings = ring->rings;
    const char *data = (const char *)ring->control + WIRE_PAGE;
    size_t offset = ring->tail & (rings->size - 1), room = rings->size - offset;
    const struct perf_event_header *record = (const struct perf_event_header *)(data + offset);
    if (record->size <= room)
        return record;
    memcpy(rings->whole_record, record, room);
    memcpy(rings->whole_record + room, data, record->size - room);
    return (const struct perf_event_header *)rings->whole_record;
}

static void find_next_stamp(struct perf_ring *ring) {
    const struct record_clock *clock = &ring->rings->perf->recording->clock;
    const struct perf_event_header *record = peek(ring);
    ring->stream.next_stamp =
        record ? record_clock_stamp(clock, perf_record_time(clock, record)) : STREAM_EMPTY;
}

static void release_room(struct perf_ring *ring) {
    ring->released = ring->tail;
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

static void play(struct stream *stream, uint64_t last_stamp) {
    (void)last_stamp;
    struct perf_ring *ring = (struct perf_ring *)stream;
    const struct perf_event_header *record = peek(ring);
    perf_records_play(ring, record);
    ring->tail += record->size;
    find_next_stamp(ring);
    // The tail shares a cache line with the head, so each store to it stalls the program.
    if (ring->tail - ring->released >= ring->rings->size / RELEASES_PER_LAP)
        release_room(ring);
}

static void unmap(struct perf_rings *rings) {
    ARRAY_EACH (ring, rings->cpus) {
        munmap(ring->control, WIRE_PAGE + rings->size);
        close(ring->descriptor);
    }
    rings->cpus.count = 0;
}

// A ring belongs to an idle event on the recorder, so that it outlasts any thread of the program.
static bool map(struct perf_rings *rings, int cpu_count) {
    struct perf_event_attr owner = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .disabled = true,
                                    .exclude_kernel = true,
                                    .watermark = true,
                                    .wakeup_watermark = (uint32_t)(rings->size / 3)};
    for (int cpu = 0; cpu < cpu_count; cpu++) {
        int descriptor = perf_open_event(owner, 0, cpu);
        if (descriptor < 0 && errno == ENODEV)
            continue; // offline
        if (descriptor < 0)
            return false;
        void *control =
            mmap(NULL, WIRE_PAGE + rings->size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (control == MAP_FAILED) {
            close(descriptor);
            return false;
        }
        epoll_ctl(rings->perf->wakeups, EPOLL_CTL_ADD, descriptor,
                  &(struct epoll_event){.events = EPOLLIN});
        ARRAY_PUSH(rings->cpus, {.stream.play = play,
                                 .rings = rings,
                                 .cpu = cpu,
                                 .descriptor = descriptor,
                                 .control = control});
    }
    return true;
}

struct perf_rings *perf_rings_open(struct perf *perf, enum record_source source, size_t size,
                                   struct error *error) {
    struct perf_rings *rings = allocate_zeroed(1, sizeof *rings);
    rings->perf = perf;
    rings->source = source;
    int cpu_count = (int)sysconf(_SC_NPROCESSORS_CONF);
    while (size > SMALLEST_RING && size * (size_t)cpu_count > ALL_RINGS &&
           !perf->recording->options->buffer_size)
        size /= 2;
    // Rings are locked memory, of which an ordinary user gets little: take what there is.
    for (rings->size = size; !map(rings, cpu_count); rings->size /= 2) {
        error_set(error, "cannot map perf's buffers (%m): raise ulimit -l");
        unmap(rings);
        if (rings->size <= SMALLEST_RING) {
            perf_rings_close(rings);
            return NULL;
        }
    }
    return rings;
}

void perf_rings_close(struct perf_rings *rings) {
    unmap(rings);
    free(rings->cpus.items);
    free(rings);
}

double perf_rings_prepare(struct perf_rings *rings, struct merge *merge) {
    uint64_t most = 0;
    ARRAY_EACH (ring, rings->cpus) {
        ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
        most = ring->head - ring->tail > most ? ring->head - ring->tail : most;
        find_next_stamp(ring);
        merge_add(merge, &ring->stream);
    }
    return (double)most / (double)rings->size;
}

void perf_rings_skim(struct perf_rings *rings,
                     void (*read)(void *context, const struct perf_event_header *record),
                     void *context) {
    ARRAY_EACH (ring, rings->cpus) {
        ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
        for (const struct perf_event_header *record; (record = peek(ring));
             ring->tail += record->size)
            read(context, record);
        release_room(ring);
    }
}
