#include "record/attach_events.h"

#include "record/perf/perf_records.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    SEAL_RING = 128 << 10,
    QUIET_SWEEPS = 2, // one may overlook a thread whose neighbour in /proc has just ended
    MOST_SWEEPS = 64,
};

bool attach_events_open(struct attach_events *events, struct perf *perf, struct error *error) {
    *events = (struct attach_events){.perf = perf};
    events->seal_rings = perf_rings_open(perf, 0, SEAL_RING, error);
    return events->seal_rings;
}

// A child inherits early in its fork, which is reported at the end. The rings are read in no order.
static void read_fork(struct attach_events *events, struct perf_fork fork) {
    if (fork.time <= map_get(&events->doubted, fork.creator)) {
        map_put(&events->doubted, fork.creator, fork.time);
        map_put(&events->first_children, fork.child, true);
    } else if (!map_get(&events->first_children, fork.child)) {
        map_put(&events->settled, fork.child, true);
    }
}

static void read_seal(void *context, const struct perf_event_header *record) {
    struct attach_events *events = context;
    if (record->type == PERF_RECORD_SWITCH)
        map_put(&events->settled, perf_record_tid(record), true);
    else if (record->type == PERF_RECORD_FORK)
        read_fork(events, perf_record_fork(record));
}

void attach_events_read_seals(struct attach_events *events) {
    if (events->seal_rings)
        perf_rings_skim(events->seal_rings, read_seal, events);
}

static bool seal(struct attach_events *events, pid_t tid) {
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .sample_type = PERF_RECORD_IDENTITY,
                                         .inherit = true,
                                         .task = true,
                                         .exclude_kernel = true,
                                         .sample_id_all = true,
                                         .context_switch = true};
    ARRAY_EACH (ring, events->seal_rings->cpus) {
        int descriptor = perf_open_event(attributes, tid, ring->cpu);
        if (descriptor < 0)
            return false;
        ARRAY_PUSH(events->seals, descriptor);
        if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) != 0)
            return false;
    }
    return true;
}

static void visit(void *context, struct tree_thread thread) {
    struct attach_events *events = context;
    attach_events_read_seals(events);
    if (events->failure || map_get(&events->settled, thread.tid) ||
        map_get(&events->refused, thread.pid))
        return;
    map_put(&events->settled, thread.tid, true);
    // Even one that is gone counts, since it may have left a successor.
    ARRAY_PUSH(events->found, thread);
    bool is_sealed =
        perf_reach_thread(events->perf, (pid_t)thread.tid) && seal(events, (pid_t)thread.tid);
    int cause = errno;
    // On a busy machine new threads wait long for a CPU, and their children need not be doubted.
    if (!process_tree_is_yet_to_run(thread.tid))
        map_put(&events->doubted, thread.tid, UINT64_MAX);
    if (is_sealed)
        return;
    bool is_refused = cause == EACCES || cause == EPERM;
    if (is_refused && process_tree_is_alive(thread.tid))
        map_put(&events->refused, thread.pid, true);
    else if (!is_refused && cause != ESRCH)
        events->failure = cause;
}

bool attach_events_sweep(struct attach_events *events, struct error *error) {
    pid_t pid = events->perf->pid;
    events->found.count = 0;
    process_tree_walk((uint32_t)pid, visit, events);
    errno = events->failure;
    if (errno == EMFILE)
        return error_set(error,
                         "cannot watch more than %zu threads of process %d: each takes a "
                         "descriptor for each CPU and event; raise ulimit -Hn, or use --only",
                         events->seals.count / events->seal_rings->cpus.count, pid);
    return !errno || error_set(error, "cannot watch a thread of process %d: %m", pid);
}

bool attach_events_spread(struct attach_events *events, struct error *error) {
    int quiet = 0;
    for (int sweeps = 0; sweeps < MOST_SWEEPS && quiet < QUIET_SWEEPS; sweeps++) {
        if (!attach_events_sweep(events, error))
            return false;
        quiet = events->found.count ? 0 : quiet + 1;
    }
    if (quiet < QUIET_SWEEPS)
        recording_note(events->perf->recording, 0,
                       "threads started faster than wick could attach, so some may be missing");
    return true;
}

void attach_events_close(struct attach_events *events) {
    ARRAY_EACH (descriptor, events->seals)
        close(*descriptor);
    if (events->seal_rings)
        perf_rings_close(events->seal_rings);
    free(events->seals.items);
    free(events->found.items);
    map_clear(&events->settled);
    map_clear(&events->doubted);
    map_clear(&events->first_children);
    map_clear(&events->refused);
    *events = (struct attach_events){0};
}
