// Records a process that is already running, with its threads and descendants. The process is
// never stopped, signalled or traced: all that it has of wick is perf events, which the kernel
// removes however wick ends.
#pragma once

#include "record/attach_events.h"

struct attachment {
    struct recording *recording;
    uint32_t pid;
    char *program;   // a path by which wick can open its executable
    bool is_refused; // /proc would not show it
    int signals;     // readable when attach_was_interrupted has something to do
    struct attach_events events;
    size_t late_sweeps; // made so far
};

// Checks that the options' process exists and may be watched, and that they ask for nothing that
// needs the agent. Always pair with attach_close.
bool attach_prepare(struct attachment *attachment, struct recording *recording,
                    struct error *error);

// Before any source listens. Takes the sources that need the agent out of the settings.
bool attach_open(struct attachment *attachment, struct error *error);

// After the last does. The recording's clock is to start next.
bool attach_start(struct attachment *attachment, struct error *error);

// After each round of the merge.
void attach_look(struct attachment *attachment);

bool attach_was_interrupted(struct attachment *attachment);
bool attach_has_ended(const struct attachment *attachment);
void attach_close(struct attachment *attachment);
