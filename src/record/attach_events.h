// Brings perf's listeners to every thread of a running process tree, without stopping it.
//
// Threads start meanwhile, and inherit whatever their creators have at that instant. So each thread
// is given, after all else, a seal: an event that reports only switches and forks. A thread has
// inherited everything if it reports through an inherited seal, or if its creator had one before
// the fork began. Any other gets events of its own, whose doubles perf_twins.h drops. Sweeps of the
// tree go on until they find nobody new.
#pragma once

#include "record/perf/perf_rings.h"
#include "record/process_tree.h"

struct attach_events {
    struct perf *perf;
    struct perf_rings *seal_rings;
    ARRAY(int) seals;
    struct map settled; // the tids that need nothing more
    // The threads that may have been inside a fork when they were sealed, with the time of their
    // earliest fork since, and the children of those forks.
    struct map doubted, first_children;
    struct map refused;              // the pids that this user may not watch
    ARRAY(struct tree_thread) found; // the threads that the last sweep had to see to
    int failure;                     // an errno other than for a thread that is gone or refused
};

// Before the listeners, which take all the locked memory that they can get. Pair with the close.
bool attach_events_open(struct attach_events *events, struct perf *perf, struct error *error);

// Sweeps until the whole tree has the events.
bool attach_events_spread(struct attach_events *events, struct error *error);

// One more sweep. A fork that was under way all that time shows in /proc only when it is done.
bool attach_events_sweep(struct attach_events *events, struct error *error);

// Call often while there are seals, or threads will get events that they do not need.
void attach_events_read_seals(struct attach_events *events);

// Removes the seals. The listeners' events stay.
void attach_events_close(struct attach_events *events);
