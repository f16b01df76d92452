// Decides, before an exec, whether the agent can live in the new program. Both the recorder and the
// agent ask, the agent perhaps between vfork and exec, so this uses raw system calls only.
#pragma once

#include <stdbool.h>

enum program_kind {
    PROGRAM_DYNAMIC, // or not known: the exec itself will tell
    PROGRAM_STATIC,
    PROGRAM_PRIVILEGED,
    PROGRAM_FOREIGN,      // 32-bit, or with another loader than the system's
    PROGRAM_AGENT_HIDDEN, // the agent's file is out of this process's reach
};

// `directory` and `path` are as for execveat; an empty path means the descriptor itself.
enum program_kind program_classify(int directory, const char *path, const char *agent_path);

// A static program ignores the agent but hands it on to its children. The loader of the other
// kinds would complain about it on standard error, or fail.
static inline bool program_takes_preload(enum program_kind kind) {
    return kind == PROGRAM_DYNAMIC || kind == PROGRAM_STATIC;
}
