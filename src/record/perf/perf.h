// perf events on the program: one for each CPU, inherited by all that the program starts.
//
// Each source has rings of its own, so that a flood in one loses nothing of another. With the first
// listener come the records of forks, execs, exits and mapped code.
#pragma once

#include "record/merge.h"
#include "record/perf/perf_sample.h"
#include "record/perf/perf_twins.h"

#include <sys/types.h>

enum perf_access {
    PERF_REFUSED,
    PERF_USER,
    PERF_KERNEL,
};

// What this user may sample. Where that is nothing, the error says why.
enum perf_access perf_probe(struct error *error);

// One event, and what becomes of its records. Its owner keeps it in place until perf_close.
struct perf_listener {
    enum record_source source; // whose rings it writes to, and whose losses it adds to
    size_t ring_size;          // wanted for each CPU, if this is the source's first listener
    // The event and its period. `sample_type` may hold ADDR, PERIOD, CALLCHAIN, RAW, REGS_USER and
    // STACK_USER. perf_listen fills in the rest, and lowers `sample_stack_user` to fit the rings.
    struct perf_event_attr attributes;
    // Its samples only add to those of another listener. Such listeners share a second set of
    // rings, whose overflow loses no event.
    bool is_spare;
    const char *filter; // of a tracepoint, or NULL

    // Any may be NULL. They are called in order of time across all sources, before --delay too.
    void (*on_sample)(struct perf_listener *listener, const struct perf_sample *sample);
    // For `attributes.context_switch`. `misc` tells in from out, and a preemption from a wait.
    void (*on_switch)(struct perf_listener *listener, const struct perf_sample *sample);
    // Records of this source are missing here. They have been counted.
    void (*on_lost)(struct perf_listener *listener);

    ARRAY(int) descriptors; // perf's own, but free to use for ioctl and read
    bool is_everywhere;     // it came through perf_listen
};

// Attributes for samples with the kernel's frames, where allowed, and a copy of the user's stack.
void perf_listener_want_stacks(struct perf_listener *listener, uint32_t stack_size);

struct perf_rings;

struct perf {
    struct recording *recording;
    pid_t pid; // the program, which has not reached its exec yet, or the process to attach to
    enum perf_access access;
    struct error refusal;
    bool counts_lost; // the kernel keeps a count, which is right even if no later record reports it
    struct perf_listener tracker;
    ARRAY(struct perf_rings *) rings;
    ARRAY(struct perf_listener *) listeners;
    struct map listeners_by_id;
    int wakeups; // readable when a ring is filling up, or at a death that is to be timed

    // While attaching, events have no ring, so that nothing overflows before the recording starts.
    bool is_attaching;
    ARRAY(struct unconnected_event {
        int descriptor;
        int ring;
        bool is_tracker;
    })
    unconnected;
    bool has_twins; // some events were opened on running threads
    struct perf_twins twins;
};

// Succeeds even where perf is refused: then each perf_listen fails, and says why.
struct perf *perf_create(struct recording *recording, pid_t pid);
void perf_close(struct perf *perf);

// Follows the program's processes, as perf_listen does and perf_listen_late does not.
bool perf_track(struct perf *perf, struct error *error);

// Listens to the whole program, from its start. On failure errno is that of the call that failed,
// and a listener that was new is forgotten.
bool perf_listen(struct perf *perf, struct perf_listener *listener, struct error *error);

// Listens to the whole program from now on, while it runs.
bool perf_listen_late(struct perf *perf, struct perf_listener *listener, struct error *error);

// For attaching, where perf_listen only tries its event out: gives one running thread, and all that
// it starts, the events of every such listener. On failure errno says why.
bool perf_reach_thread(struct perf *perf, pid_t tid);

// Lets those events write: first the tracker's alone, and then all.
void perf_connect(struct perf *perf, bool only_tracker);

// Closes its events, after which its owner may free it.
void perf_withdraw(struct perf *perf, struct perf_listener *listener);

// Adds the rings to the merge. Returns how full the fullest is, from 0 to 1.
double perf_prepare(struct perf *perf, struct merge *merge);
