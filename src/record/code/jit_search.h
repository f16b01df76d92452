// Finds the perf map and the jitdumps of a process on disk.
//
// Anyone can write to /tmp, pids are used again, and wick may be root. So a file counts only if it
// is a regular file with one name, is not reached through a final symbolic link, belongs to the
// process's user or is root's and public, and was written since the process started.
#pragma once

#include "record/recording.h"

#include <sys/types.h>

// Zero it, and set the first two fields.
struct jit_search {
    uint32_t pid;
    time_t started; // or a little earlier; in seconds since 1970
    bool has_seen_process;
    uint32_t inner_pid; // in its own namespace
    uid_t user;
};

// Takes over the descriptor.
typedef void jit_search_visitor(void *context, int descriptor, enum wire_jit_format format);

// Visits every such file, and leaves a note about any that is refused.
void jit_search_run(struct jit_search *search, struct recording *recording,
                    jit_search_visitor *visit, void *context);

// The same for one path that the process has mapped, if it is named as a jitdump.
void jit_search_try(struct jit_search *search, struct recording *recording, const char *path,
                    jit_search_visitor *visit, void *context);
