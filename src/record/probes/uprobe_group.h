// One recorder's uprobe definitions in tracefs.
//
// perf can make a uprobe by itself, but inheriting such an event makes the program's fork fail. So
// probes are defined in uprobe_events, where they are global and outlive a killed recorder. A group
// is called wick_PID_TOKEN, and its recorder locks byte TOKEN of that file. Unlike a pid, the lock
// means the same in every container, and ends exactly when its holder does.
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>

struct uprobe_group {
    char name[48];
    int control; // uprobe_events
};

// The error names the cause and the fix.
bool uprobe_group_open(struct uprobe_group *group, struct error *error);

// Removes its definitions, to which nothing may listen any more.
void uprobe_group_close(struct uprobe_group *group);

// Adds a site to an event, whose sites must all have the same fields. `file` is a descriptor, and
// the two offsets are in that file. On failure errno says why.
bool uprobe_group_define(const struct uprobe_group *group, const char *event, int file,
                         uint64_t offset, uint64_t semaphore, const char *fields);
void uprobe_group_remove(const struct uprobe_group *group, const char *event);

// Removes the definitions of recorders that are gone, if this user can.
void uprobe_group_sweep(void);
