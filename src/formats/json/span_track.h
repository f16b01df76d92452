// Gives nested spans their stacks, and hands them to the builder.
#pragma once

#include "base/interner.h"
#include "formats/json/json_import.h"
#include "formats/json/thread_spans.h"

#define KIND_ASYNC "async"

struct span_track {
    const span_mark_array *spans; // as thread_spans_nest leaves them
    struct json_place place;
    const struct interner *unit_names;
    // Then they overlap the thread's own, and so are not of the kind wall but of the kind async:
    // each stretch between two of their edges is a sample.
    bool is_async;
};

void span_track_add(struct import *import, const struct span_track *track);
