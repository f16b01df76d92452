// Starts the program, passes signals on to it, and collects its end.
#pragma once

#include "base/error.h"
#include "wire/program.h"
#include "wire/wire.h"

#include <signal.h>
#include <sys/types.h>

struct launch {
    char *program; // the command, found on PATH
    char *agent;   // the agent's path, as the loader is to see it
    enum program_kind kind;
    pid_t pid, witness;
    int gate, witness_socket;
    int signals; // readable when launch_check has something to do
    bool has_ended, was_killed;
    int exit_status;
    uint64_t cpu_time; // of the program and the children that it waited for
};

// The agent's file, beside wick or where it is installed. The caller frees it.
char *launch_find_agent(struct error *error);

// As execvp would find it, or NULL. A name with a slash is left for exec to judge. The caller frees
// it.
char *launch_find_program(const char *command);

// Finds the program and the agent. On failure here or in launch_release, exit_status is as a shell
// would have it. Always pair with launch_close.
bool launch_prepare(struct launch *launch, const char *command, struct error *error);

// Blocks SIGCHLD and the signals that would end wick, and returns a signalfd for them. `original`,
// for the mask before, may be NULL.
int launch_catch_signals(sigset_t *original);

// Forks a child that waits, so that perf events can be attached to it before it runs anything.
bool launch_fork(struct launch *launch, char **command, struct error *error);

// Lets the child exec, and waits until it has.
bool launch_release(struct launch *launch, const struct wire_settings *settings,
                    struct error *error);

// Forwards signals and notices the program's end, without blocking.
void launch_check(struct launch *launch);
void launch_wait(struct launch *launch);
void launch_close(struct launch *launch);
