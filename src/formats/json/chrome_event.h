// One event or sample of Chrome's trace-event format, with the members that wick uses.
#pragma once

#include "base/bytes.h"
#include "base/interner.h"
#include "formats/json/v8_profile.h"

// A span that stands for one of wick's units, and so is no frame of a stack.
#define CATEGORY_UNIT "wick.unit"

struct counter_value {
    size_t series; // where its name starts in `series_names`
    long double value;
};

// Texts are numbers in `texts`; absent numbers are NAN.
struct chrome_event {
    char phase;
    uint32_t name, category, pid, tid;
    uint32_t id, frame;          // of an asynchronous span or a profile; of a sample
    uint32_t given_name, detail; // from its arguments
    long double time, duration;  // in microseconds
    long double thread_duration, weight;
    bool is_total; // clang's sum over spans that are in the file too
};

// Reuses its memory from one event to the next.
struct event_reader {
    struct interner texts;
    struct chrome_event event;
    struct v8_profile piece; // of a profile, if the event carries one
    ARRAY(struct counter_value) values;
    byte_array series_names;
};

void event_reader_read(struct event_reader *events, struct json_reader *reader);
void event_reader_clear(struct event_reader *events);
