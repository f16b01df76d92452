// Probes in the program's own code: the client chooses sites in each of its files, and is called
// for each hit, in all its threads and in all that it starts.
//
// The program's file and libraries are offered before it starts. Any other is offered when a
// process loads it, while the agent holds that process, so no hit is missed. Without an agent that
// happens a moment later, which a note says. A client is part of a watcher (watchers.h), which
// passes on `code_loaded`, `merged` and `close`.
#pragma once

#include "record/probes/hit_listener.h"
#include "record/probes/uprobe_fetch.h"
#include "record/probes/uprobe_files.h"

enum {
    UPROBE_MOST_SITES = 4096
};

struct uprobe_site {
    uint64_t address, semaphore; // as the file has them; the second may be zero
    const char *name;            // for messages; copied
    uint32_t stack_size;         // as in hit_listener.h
    size_t fetch_count;
    struct uprobe_fetch fetches[UPROBE_MOST_FETCHES];
    // `values` has one item for each fetch. Hits come in order of time, before --delay too.
    void (*on_hit)(const struct uprobe_site *site, const struct hit *hit,
                   const struct uprobe_value *values);
    void *owner; // these two are the client's
    uint64_t tag;
};

struct uprobes;

// It stays in place until uprobes_close.
struct uprobe_client {
    enum record_source source;
    // Calls uprobes_add for each site that it wants in the file.
    bool (*choose)(struct uprobe_client *client, struct uprobes *uprobes,
                   const struct uprobe_file *file, struct error *error);
    void (*on_lost)(struct uprobe_client *client); // hits are missing here; may be NULL
};

// The error names the cause and the fix.
struct uprobes *uprobes_open(struct recording *recording, struct uprobe_client *client,
                             struct error *error);

// After perf has closed, or after a failure before the program starts. Removes the probes.
void uprobes_close(struct uprobes *uprobes);

// Before the program starts: first offer its files, and any others, and then listen.
bool uprobes_offer_program(struct uprobes *uprobes, struct error *error);
bool uprobes_offer_path(struct uprobes *uprobes, const char *path, struct error *error);
bool uprobes_listen(struct uprobes *uprobes, struct error *error);

// Whether the program might yet start or load a file that has not been offered.
bool uprobes_may_meet_more(const struct uprobes *uprobes);

// From `choose`. The site is copied.
bool uprobes_add(struct uprobes *uprobes, const struct uprobe_file *file,
                 const struct uprobe_site *site, struct error *error);

// While the program runs. They fail if a site in a new file cannot be probed.
bool uprobes_code_loaded(struct uprobes *uprobes, uint32_t pid, uint64_t key, struct error *error);
bool uprobes_merged(struct uprobes *uprobes, struct error *error);
