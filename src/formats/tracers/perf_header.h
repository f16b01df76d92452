// The line that starts a sample in the output of `perf script`. Its fields come in one order,
//
//     NAME PID/TID [CPU] MODE DATE TIME: PERIOD EVENT: ARGUMENTS FRAME
//
// but -F can leave out any of them, and a name may hold blanks, digits and colons. So the line is
// read outward from the field that is hardest to mistake: the time, or else the event.
#pragma once

#include "formats/tracers/printed_frame.h"

// How surely a line is a header, and not a frame or a stray message.
enum perf_evidence {
    EVIDENCE_NONE,   // any line could be one
    EVIDENCE_THREAD, // it has a thread's number
    EVIDENCE_EVENT,  // and an event
    EVIDENCE_TIME,
};

// What was not printed is zero or empty.
struct perf_header {
    enum perf_evidence evidence;
    struct slice name, event;
    struct slice rest; // after these fields
    uint32_t pid, tid; // a lone number is the tid
    uint64_t period;
    uint64_t time; // nanoseconds
};

// Fails only on a number that is too large.
bool perf_header_parse(struct slice line, struct perf_header *header);

// Without a call graph, the sampled frame stands at the end of the header. Returns its text, which
// is empty if there is none.
struct slice perf_header_frame(const struct perf_header *header);
