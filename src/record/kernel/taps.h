// The tracepoints that one source listens to, each opened from a plan.
#pragma once

#include "record/perf/tracepoint.h"

enum {
    TAP_MOST_FIELDS = 2
};

// The callbacks' listener is the start of one of these.
struct tap {
    struct perf_listener listener;
    void *owner;
    struct tracepoint tracepoint;
    struct tep_format_field *fields[TAP_MOST_FIELDS]; // as the plan names them
    char *filter;
};

struct tap_plan {
    const char *group, *name;
    void (*on_sample)(struct perf_listener *listener, const struct perf_sample *sample);
    const char *fields[TAP_MOST_FIELDS];
    const char *filter;  // copied
    uint32_t stack_size; // of the copy of the user's stack; zero for none
    bool wants_kernel_frames, is_spare;
    void (*on_lost)(struct perf_listener *listener);
};

// Set all but the last in a zeroed one.
struct taps {
    struct recording *recording;
    enum record_source source;
    size_t ring_size;
    void *owner;
    ARRAY(struct tap *) open;
};

// Fails, and leaves the others as they are, if the kernel lacks the tracepoint or a field.
bool taps_add(struct taps *taps, const struct tap_plan *plan, struct error *error);
void taps_close(struct taps *taps);
