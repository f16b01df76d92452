// Chrome's trace-event format. Events may come in any order and names after their use, so spans and
// samples wait until the file has been read.
#pragma once

#include "formats/json/v8_profile.h"

struct trace_events;

struct trace_events *trace_events_make(struct import *import);
void trace_events_free(struct trace_events *trace);

// The list of events, the value of "stackFrames", and one item of "samples".
void trace_events_read(struct trace_events *trace, struct json_reader *reader);
void trace_events_read_frames(struct trace_events *trace, struct json_reader *reader);
void trace_events_read_sample(struct trace_events *trace, struct json_reader *reader);

// Whether the input ended inside an event.
bool trace_events_lost_one(const struct trace_events *trace);

bool trace_events_finish(struct trace_events *trace, struct error *error);
