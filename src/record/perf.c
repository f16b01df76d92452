#include "record/perf.h"

#include "record/perf_records.h"
#include "record/perf_unwinder.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGEST_RING = 4 << 20,
    SMALLEST_RING = 64 << 10,
    ALL_RINGS = 128 << 20,
    // Copying more costs the program time at each sample, and the agent takes over from this depth.
    STACK_COPY = 32 << 10,
    SAMPLES_PER_RING = 32,
    READ_FORMAT_LOST = 1 << 4, // since Linux 6.0
};

static int open_event(struct perf_event_attr *attributes, pid_t pid, int cpu) {
    return (int)syscall(SYS_perf_event_open, attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static struct perf_event_attr attributes_for(enum perf_access access, uint64_t period,
                                             uint32_t stack_size) {
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = period,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
                       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = PERF_REGISTER_MASK,
        .sample_stack_user = stack_size,
        .exclude_kernel = access != PERF_KERNEL,
        .exclude_callchain_kernel = access != PERF_KERNEL,
        .exclude_callchain_user = true,
        .exclude_hv = true,
        .disabled = true,
        .enable_on_exec = true,
        .inherit = true,
        .mmap = true,
        .comm = true,
        .comm_exec = true,
        .task = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
    };
}

static bool is_accepted(enum perf_access access, uint64_t read_format) {
    struct perf_event_attr attributes = attributes_for(access, 1000000, STACK_COPY);
    attributes.read_format = read_format;
    int descriptor = open_event(&attributes, 0, -1);
    return descriptor >= 0 && close(descriptor) == 0;
}

enum perf_access perf_probe(struct error *error) {
    if (is_accepted(PERF_KERNEL, 0))
        return PERF_KERNEL;
    if (is_accepted(PERF_USER, 0))
        return PERF_USER;
    error_set(error, "perf_event_open is refused (%m)%s",
              errno == EACCES ? ": it needs root, or kernel.perf_event_paranoid at 2 or less"
                              : ": a container or sandbox must allow that system call");
    return PERF_REFUSED;
}

static const struct perf_event_header *peek(struct perf_ring *ring) {
    if (ring->tail == ring->head)
        return NULL;
    struct perf *perf = ring->perf;
    const char *data = (const char *)ring->control + WIRE_PAGE;
    size_t offset = ring->tail & (perf->ring_size - 1), room = perf->ring_size - offset;
    const struct perf_event_header *record = (const struct perf_event_header *)(data + offset);
    if (record->size <= room)
        return record;
    memcpy(perf->whole_record, record, room);
    memcpy(perf->whole_record + room, data, record->size - room);
    return (const struct perf_event_header *)perf->whole_record;
}

static void find_next_stamp(struct perf_ring *ring) {
    const struct record_clock *clock = &ring->perf->recording->clock;
    const struct perf_event_header *record = peek(ring);
    ring->stream.next_stamp =
        record ? record_clock_stamp(clock, perf_record_time(clock, record)) : STREAM_EMPTY;
}

static void play(struct stream *stream, uint64_t last_stamp) {
    (void)last_stamp;
    struct perf_ring *ring = (struct perf_ring *)stream;
    const struct perf_event_header *record = peek(ring);
    perf_records_play(ring->perf, record);
    ring->tail += record->size;
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
    find_next_stamp(ring);
}

static void close_rings(struct perf *perf) {
    ARRAY_EACH (ring, perf->rings) {
        munmap(ring->control, WIRE_PAGE + perf->ring_size);
        close(ring->descriptor);
    }
    perf->rings.count = 0;
}

static bool open_rings(struct perf *perf, struct perf_event_attr *attributes, pid_t pid,
                       int cpu_count) {
    for (int cpu = 0; cpu < cpu_count; cpu++) {
        int descriptor = open_event(attributes, pid, cpu);
        if (descriptor < 0 && errno == ENODEV)
            continue; // offline
        if (descriptor < 0)
            return false;
        void *control = mmap(NULL, WIRE_PAGE + perf->ring_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                             descriptor, 0);
        if (control == MAP_FAILED) {
            close(descriptor);
            return false;
        }
        ARRAY_PUSH(
            perf->rings,
            {.stream.play = play, .perf = perf, .descriptor = descriptor, .control = control});
    }
    return true;
}

struct perf *perf_open(struct recording *recording, pid_t pid, struct error *error) {
    enum perf_access access = perf_probe(error);
    if (access == PERF_REFUSED)
        return NULL;
    struct perf *perf = allocate_zeroed(1, sizeof *perf);
    perf->recording = recording;
    perf->counts_lost = is_accepted(access, READ_FORMAT_LOST);
    int cpu_count = (int)sysconf(_SC_NPROCESSORS_CONF);
    // Rings are locked memory, of which an ordinary user gets little: take what there is.
    for (perf->ring_size = LARGEST_RING; perf->ring_size >= SMALLEST_RING; perf->ring_size /= 2) {
        uint32_t fitting = (uint32_t)(perf->ring_size / SAMPLES_PER_RING);
        struct perf_event_attr attributes = attributes_for(
            access, recording->settings.period_ns, fitting < STACK_COPY ? fitting : STACK_COPY);
        attributes.read_format = perf->counts_lost ? READ_FORMAT_LOST : 0;
        if (perf->ring_size * (size_t)cpu_count <= ALL_RINGS &&
            open_rings(perf, &attributes, pid, cpu_count)) {
            recording->settings.flags |= WIRE_PERF | (access == PERF_KERNEL ? WIRE_PERF_KERNEL : 0);
            recording->settings.perf_stack_size = attributes.sample_stack_user;
            perf->unwinder = perf_unwinder_create();
            return perf;
        }
        error_set(error, "cannot map perf's buffers (%m): raise ulimit -l");
        close_rings(perf);
    }
    perf_close(perf);
    return NULL;
}

static void count_unreported_losses(struct perf *perf) {
    uint64_t lost = 0;
    ARRAY_EACH (ring, perf->rings) {
        uint64_t values[2]; // the event's count, and the records lost
        if (perf->counts_lost && read(ring->descriptor, values, sizeof values) == sizeof values)
            lost += values[1];
    }
    lost = lost > perf->reported_lost ? lost - perf->reported_lost : 0;
    recording_gap(perf->recording, GAP_LOST, SOURCE_CPU, 0, &lost);
}

void perf_close(struct perf *perf) {
    if (!perf)
        return;
    count_unreported_losses(perf);
    close_rings(perf);
    free(perf->rings.items);
    free(perf->unwinder);
    free(perf);
}

uint64_t perf_ring_duration(const struct perf *perf) {
    const struct wire_settings *settings = &perf->recording->settings;
    return perf->ring_size / settings->perf_stack_size * settings->period_ns;
}

double perf_prepare(struct perf *perf, struct merge *merge) {
    uint64_t most = 0;
    ARRAY_EACH (ring, perf->rings) {
        ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
        most = ring->head - ring->tail > most ? ring->head - ring->tail : most;
        find_next_stamp(ring);
        merge_add(merge, &ring->stream);
    }
    return (double)most / (double)perf->ring_size;
}
