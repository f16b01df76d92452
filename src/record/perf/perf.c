#include "record/perf/perf.h"

#include "record/perf/perf_records.h"
#include "record/process_tree.h"
#include "record/processes.h"

#include <errno.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    TRACKER_RING = 256 << 10,
    SMALLEST_SHARE = 64 << 10,
    SAMPLES_PER_RING = 32,
    LATE_SWEEPS = 4,
    READ_FORMAT_LOST = 1 << 4, // since Linux 6.0
};

static bool is_accepted(enum perf_access access, uint64_t read_format) {
    int descriptor =
        perf_open_event((struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                                 .config = PERF_COUNT_SW_DUMMY,
                                                 .read_format = read_format,
                                                 .disabled = true,
                                                 .exclude_kernel = access != PERF_KERNEL},
                        0, -1);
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

void perf_listener_want_stacks(struct perf_listener *listener, uint32_t stack_size) {
    listener->attributes.sample_type |=
        PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    listener->attributes.sample_stack_user = stack_size;
    listener->attributes.exclude_callchain_user = true;
}

struct perf *perf_create(struct recording *recording, pid_t pid) {
    struct perf *perf = allocate_zeroed(1, sizeof *perf);
    perf->recording = recording;
    perf->pid = pid;
    perf->has_twins = perf->is_attaching = recording->options->pid;
    perf->access = perf_probe(&perf->refusal);
    perf->counts_lost = perf->access != PERF_REFUSED && is_accepted(perf->access, READ_FORMAT_LOST);
    perf->wakeups = epoll_create1(EPOLL_CLOEXEC);
    perf->tracker = (struct perf_listener){.ring_size = TRACKER_RING,
                                           .attributes = {.type = PERF_TYPE_SOFTWARE,
                                                          .config = PERF_COUNT_SW_DUMMY,
                                                          .mmap = true,
                                                          .mmap2 = true,
                                                          .comm = true,
                                                          .comm_exec = true,
                                                          .task = true}};
    return perf;
}

// An ordinary user may lock little memory, and the sources that open first would take it all from
// those that were asked for by name.
static size_t fair_size(const struct perf *perf, size_t size) {
    unsigned sources = perf->recording->options->sources;
    struct rlimit limit;
    if (!(sources & (SOURCE_FAULTS | SOURCE_EVENTS)) || geteuid() == 0 ||
        getrlimit(RLIMIT_MEMLOCK, &limit) != 0)
        return size;
    size_t sets = (size_t)__builtin_popcount(sources & (SOURCE_CPU | WATCHED_SOURCES)) +
                  (sources & SOURCE_FAULTS ? 1 : 0); // its spare rings
    size_t share = limit.rlim_cur / sets / (size_t)sysconf(_SC_NPROCESSORS_CONF);
    while (size > share && size > SMALLEST_SHARE)
        size /= 2;
    return size;
}

static struct perf_rings *rings_for(struct perf *perf, const struct perf_listener *listener,
                                    struct error *error) {
    if (perf->access == PERF_REFUSED) {
        *error = perf->refusal;
        return NULL;
    }
    ARRAY_EACH (rings, perf->rings)
        if ((*rings)->source == listener->source && (*rings)->is_spare == listener->is_spare)
            return *rings;
    size_t chosen = listener->source ? perf->recording->options->buffer_size : 0;
    struct perf_rings *rings = perf_rings_open(
        perf, listener->source, chosen ? chosen : fair_size(perf, listener->ring_size), error);
    if (!rings)
        return NULL;
    rings->is_spare = listener->is_spare;
    ARRAY_PUSH(perf->rings, rings);
    return rings;
}

static void enrol(struct perf *perf, struct perf_listener *listener, size_t ring_size) {
    ARRAY_EACH (known, perf->listeners)
        if (*known == listener)
            return;
    ARRAY_PUSH(perf->listeners, listener);
    struct perf_event_attr *attributes = &listener->attributes;
    attributes->sample_type |= PERF_RECORD_IDENTITY;
    if (attributes->sample_type & PERF_SAMPLE_REGS_USER && !attributes->sample_regs_user)
        attributes->sample_regs_user = PERF_REGISTER_MASK;
    if (attributes->sample_stack_user > ring_size / SAMPLES_PER_RING)
        attributes->sample_stack_user = (uint32_t)(ring_size / SAMPLES_PER_RING);
    attributes->read_format = perf->counts_lost ? READ_FORMAT_LOST : 0;
    attributes->exclude_kernel |= perf->access != PERF_KERNEL;
    attributes->exclude_callchain_kernel |= perf->access != PERF_KERNEL;
    attributes->disabled = attributes->inherit = attributes->sample_id_all = true;
}

static bool open_on_cpu(struct perf *perf, struct perf_listener *listener,
                        const struct perf_ring *ring, pid_t tid, bool is_running) {
    listener->attributes.enable_on_exec = !is_running && !perf->is_attaching;
    bool connects_later = is_running && perf->is_attaching;
    int descriptor = perf_open_event(listener->attributes, tid, ring->cpu);
    if (descriptor < 0)
        return false;
    uint64_t id;
    if ((!connects_later && ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) != 0) ||
        ioctl(descriptor, PERF_EVENT_IOC_ID, &id) != 0 ||
        (listener->filter && ioctl(descriptor, PERF_EVENT_IOC_SET_FILTER, listener->filter) != 0) ||
        (is_running && ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0) != 0)) {
        close(descriptor);
        return false;
    }
    ARRAY_PUSH(listener->descriptors, descriptor);
    if (connects_later)
        ARRAY_PUSH(perf->unconnected, {descriptor, ring->descriptor, listener == &perf->tracker});
    map_put(&perf->listeners_by_id, id, (uint64_t)listener);
    return true;
}

static bool open_on_thread(struct perf *perf, struct perf_listener *listener, pid_t tid,
                           bool is_running, struct error *error) {
    struct perf_rings *rings = rings_for(perf, listener, error);
    if (!rings)
        return false;
    enrol(perf, listener, rings->size);
    ARRAY_EACH (ring, rings->cpus)
        if (!open_on_cpu(perf, listener, ring, tid, is_running))
            return error_set(error, "the kernel refuses its perf event (%m)");
    return true;
}

void perf_withdraw(struct perf *perf, struct perf_listener *listener) {
    int cause = errno;
    ARRAY_EACH (descriptor, listener->descriptors) {
        uint64_t id;
        if (ioctl(*descriptor, PERF_EVENT_IOC_ID, &id) == 0)
            map_remove(&perf->listeners_by_id, id);
        close(*descriptor);
        ARRAY_EACH (event, perf->unconnected)
            if (event->descriptor == *descriptor)
                event->descriptor = -1;
    }
    free(listener->descriptors.items);
    memset(&listener->descriptors, 0, sizeof listener->descriptors);
    ARRAY_EACH (known, perf->listeners)
        if (*known == listener)
            *known = perf->listeners.items[--perf->listeners.count];
    errno = cause;
}

static bool open_on_program(struct perf *perf, struct perf_listener *listener,
                            struct error *error) {
    // When attaching, an idle event on wick itself shows whether the kernel accepts it.
    bool is_open = open_on_thread(perf, listener, perf->is_attaching ? 0 : perf->pid, false, error);
    listener->is_everywhere = is_open;
    if (!is_open)
        perf_withdraw(perf, listener);
    return is_open;
}

bool perf_track(struct perf *perf, struct error *error) {
    return perf->tracker.descriptors.count || open_on_program(perf, &perf->tracker, error);
}

bool perf_listen(struct perf *perf, struct perf_listener *listener, struct error *error) {
    return perf_track(perf, error) && open_on_program(perf, listener, error);
}

struct late_opening {
    struct perf *perf;
    struct perf_listener *listener;
    struct error *error;
    struct map reached; // by tid
    bool has_failed;
};

static void open_late(void *context, struct tree_thread thread) {
    struct late_opening *opening = context;
    if (opening->has_failed || map_get(&opening->reached, thread.tid))
        return;
    map_put(&opening->reached, thread.tid, true);
    opening->has_failed = !open_on_thread(opening->perf, opening->listener, (pid_t)thread.tid, true,
                                          opening->error) &&
                          errno != ESRCH;
}

// A thread that one sweep has not reached yet may start another, which the next then finds.
bool perf_listen_late(struct perf *perf, struct perf_listener *listener, struct error *error) {
    struct late_opening opening = {perf, listener, error, {0}, false};
    perf->has_twins = true;
    for (size_t sweep = 0, known = SIZE_MAX; sweep < LATE_SWEEPS && known != opening.reached.count;
         sweep++) {
        known = opening.reached.count;
        process_tree_walk((uint32_t)perf->pid, open_late, &opening);
        // A daemon has left the tree.
        MAP_EACH (entry, perf->recording->pids)
            if (!map_get(&opening.reached, entry->key) &&
                !((const struct pid_entry *)entry->value)->dead_in)
                process_tree_walk((uint32_t)entry->key, open_late, &opening);
    }
    map_clear(&opening.reached);
    return !opening.has_failed;
}

bool perf_reach_thread(struct perf *perf, pid_t tid) {
    struct error error;
    ARRAY_EACH (listener, perf->listeners)
        if ((*listener)->is_everywhere && !open_on_thread(perf, *listener, tid, true, &error))
            return false;
    return true;
}

void perf_connect(struct perf *perf, bool only_tracker) {
    ARRAY_EACH (event, perf->unconnected)
        if (event->is_tracker == only_tracker)
            ioctl(event->descriptor, PERF_EVENT_IOC_SET_OUTPUT, event->ring);
    perf->is_attaching = only_tracker;
    if (!only_tracker)
        perf->unconnected.count = 0;
}

static void count_unreported_losses(struct perf *perf, struct perf_rings *rings) {
    uint64_t lost = 0;
    ARRAY_EACH (listener, perf->listeners) {
        if ((*listener)->source != rings->source || (*listener)->is_spare)
            continue;
        ARRAY_EACH (descriptor, (*listener)->descriptors) {
            uint64_t values[2]; // the event's count, and the records lost
            if (read(*descriptor, values, sizeof values) == sizeof values)
                lost += values[1];
        }
    }
    if (lost > rings->reported_lost)
        perf_records_lose(rings, lost - rings->reported_lost);
}

void perf_close(struct perf *perf) {
    if (!perf)
        return;
    ARRAY_EACH (rings, perf->rings)
        if (perf->counts_lost)
            count_unreported_losses(perf, *rings);
    perf->unconnected.count = 0;
    while (perf->listeners.count)
        perf_withdraw(perf, perf->listeners.items[0]);
    ARRAY_EACH (rings, perf->rings)
        perf_rings_close(*rings);
    close(perf->wakeups);
    free(perf->rings.items);
    free(perf->unconnected.items);
    perf_twins_clear(&perf->twins);
    free(perf->listeners.items);
    map_clear(&perf->listeners_by_id);
    free(perf);
}

double perf_prepare(struct perf *perf, struct merge *merge) {
    double most = 0;
    ARRAY_EACH (rings, perf->rings) {
        double fullness = perf_rings_prepare(*rings, merge);
        most = fullness > most ? fullness : most;
    }
    return most;
}
