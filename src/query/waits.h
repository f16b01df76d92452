// Time off the CPU, with the waits that hold nothing up told from the rest.
//
// A worker is any thread but the first of its process, or a forked copy of a program. Its waits for
// work are idle if they take half of its time, and it is not the only such worker in the program:
// one alone drowns nothing, and is as likely to be the very thread that is being held up.
#pragma once

#include "query/events.h"

// `concern` is the same whatever the selection.
typedef void wait_visitor(const struct trace_event *wait, enum wait_concern concern, void *state);

// Like events_visit. The `amount` of each wait, which is its waker's stack, has been checked.
bool waits_visit(const struct selection *selection, wait_visitor *visit, void *state,
                 struct error *error);

// What the selection leaves out of its range for being idle.
struct idle_time {
    uint64_t time;
    size_t threads;
};

// The same for only the waits that the selection shows.
bool waits_visit_shown(const struct selection *selection, event_visitor *visit, void *state,
                       struct idle_time *idle, struct error *error);
