// Sites whose fields have the same types, as one event of the kernel's. Each event takes
// descriptors, slows the program's forks, and takes tens of milliseconds to remove.
#pragma once

#include "record/probes/uprobe_group.h"
#include "record/probes/uprobes.h"

struct placed_site {
    struct uprobe_site site;
    char *name, *fields;
    int file; // a descriptor, which the event borrows until it is open
    uint64_t offset, semaphore_offset;
};

struct uprobe_event {
    struct hit_listener listener;
    struct uprobe_client *client;
    char *types;
    ARRAY(struct placed_site) sites;
    struct tep_format_field *site_field;
    struct uprobe_fields fields[UPROBE_MOST_FETCHES];
};

typedef ARRAY(struct uprobe_event *) uprobe_event_array;

// Adds the site to the event that suits it, which may be a new one. None may be open yet.
void uprobe_events_add(uprobe_event_array *events, struct uprobe_client *client,
                       struct placed_site placed);

// Defines it under a name of its own, and listens as hit_listener_open does.
bool uprobe_event_open(struct uprobe_event *event, const struct uprobe_group *group,
                       const char *name, struct perf *perf, bool is_late, struct error *error);
void uprobe_event_destroy(struct uprobe_event *event, struct recording *recording);
