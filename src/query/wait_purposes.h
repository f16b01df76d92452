// What a blocked thread is waiting for. The kernel sees one futex in a mutex, a condition variable
// and a join, so the functions on the stack decide. Private to this layer.
#pragma once

#include "trace/reader.h"

// Where the frames of a stack disagree, the later of these holds.
enum wait_purpose {
    PURPOSE_OTHER,
    PURPOSE_REST,      // a sleep or a read, which is idle only in a thread that never works
    PURPOSE_WORK,      // to be given something to do
    PURPOSE_SLEEP,     // one that is made of a condition variable; callers get PURPOSE_REST
    PURPOSE_END,       // of a child or of another thread
    PURPOSE_HINDRANCE, // never idle, like a runtime's lock that is made of a condition variable
};

struct wait_purposes {
    const struct trace *trace;
    uint8_t *by_location, *by_stack, *by_label; // each plus one, once known
};

struct wait_purposes wait_purposes_make(const struct trace *trace);
void wait_purposes_clear(struct wait_purposes *purposes);

enum wait_purpose wait_purpose_of(struct wait_purposes *purposes, const struct trace_event *wait);
