// What all parts of the recorder share while they fill one file.
#pragma once

#include "base/interner.h"
#include "record/clock.h"
#include "record/code/kept_code.h"
#include "record/code/modules.h"
#include "record/event_sums.h"
#include "record/other_users.h"
#include "record/record.h"
#include "wire/wire.h"

enum marker {
    MARK_TRUNCATED,
    MARK_KERNEL,
    MARK_WICK,
    MARK_STARTUP,
    MARK_NOT_SAMPLED,
    MARK_COMPILER,
    MARK_UNKNOWN,
    MARK_COUNT
};

// The calls that a script had open when it forked. The latest are kept, for the children.
enum {
    SCRIPT_FORKS = 256
};

struct script_fork {
    uint64_t number;
    ARRAY(struct inherited_call {
        uint64_t place;
        uint32_t location;
    })
    calls;
};

struct recording {
    const struct record_options *options;
    struct record_result *totals;
    struct wire_settings settings;
    struct trace_writer *writer;
    struct record_clock clock;
    struct modules modules;
    struct kept_code kept_code;
    struct event_sums sums;
    struct map pids;     // see processes.h
    const char *program; // the command's file
    struct perf *perf;   // NULL once the recording is being finished
    struct perf_unwinder *unwinder;
    struct copy_catalog *copies; // NULL without --instructions
    ARRAY(struct open_watcher {
        const struct watcher *watcher;
        void *state;
    })
    watchers;

    uint64_t round;       // of the merge
    uint64_t merged_time; // everything before this has been merged

    uint32_t cpu_kind, resident_kind, wall_kind, regions_kind, heap_category, mmap_category,
        objects_category;
    unsigned described_sources;
    struct map kinds, categories, named_frames, named_locations;
    uint32_t markers[MARK_COUNT];
    struct other_users users;
    struct error failure; // if set, wick fails with it once the file is finished
    struct interner notes, runtime_options;
    struct script_fork script_forks[SCRIPT_FORKS];
    size_t script_fork_count;
};

// Writes the rows that every recording starts with. The fields above `clock` must be set.
void recording_describe(struct recording *recording);

void recording_clear(struct recording *recording);

// `method` says in words how it is obtained.
void recording_add_source(struct recording *recording, enum record_source source,
                          const char *method);

// Each of these writes its row on first use, and the last three return it.
void recording_use_source(struct recording *recording, enum record_source source);
uint32_t recording_kind(struct recording *recording, const char *name, const char *unit,
                        enum trace_shape shape);
uint32_t recording_category(struct recording *recording, trace_string name,
                            enum trace_account account);
uint32_t recording_location(struct recording *recording, struct trace_frame frame);

// Compilations, phases and a script's calls have their times even when the source `scopes` is off.
void recording_use_wall_kind(struct recording *recording);

// `source` is a record_source, or zero for all. A note is kept, and shown, once.
__attribute__((format(printf, 3, 4))) void recording_note(struct recording *recording,
                                                          unsigned source, const char *format, ...);

// Remembers what the agent set in a runtime; and tells all of that, in the file and in one line.
void recording_add_runtime_options(struct recording *recording, const char *text);
void recording_say_runtime_options(struct recording *recording);

// A note for those who read that source's data, which is not worth a line after every recording.
void recording_remark(struct recording *recording, unsigned source, const char *text);

// The same, and every view of the source then says that it is sampled.
void recording_mark_sampled(struct recording *recording, unsigned source, const char *text);

// Adds to a count of what is missing, and sets `*count` back to zero.
void recording_gap(struct recording *recording, enum trace_gap_type type, unsigned source,
                   uint32_t process, uint64_t *count);

// The arguments, separated by NULs, as one line that a shell would split the same way. The caller
// frees it.
char *recording_command_line(const char *arguments, size_t size);
