// The socket on which agents report, and the links to all of them.
#pragma once

#include "record/agent/function_requests.h"
#include "record/agent/link.h"
#include "wire/program.h"

struct agents {
    struct stream stream; // of `departures`
    struct recording *recording;
    int socket;
    time_t received_at; // when that was last read, on the monotonic clock
    struct function_requests functions;
    ARRAY(struct link *) links;
    ARRAY(struct departure {
        uint64_t stamp;
        uint32_t pid;
        char *path;
    })
    departures; // execs of programs that nothing else will report
};

// Opens the socket, and puts its name and token into the recording's settings.
bool agents_open(struct agents *agents, struct recording *recording, struct error *error);
void agents_close(struct agents *agents);

void agents_receive(struct agents *agents);

// Adds all rings to the merge. Returns how full the fullest is, from 0 to 1.
double agents_prepare(struct agents *agents, struct merge *merge);

// Why the agent cannot be in a program of this kind.
const char *agents_obstacle(enum program_kind kind);

// Tells the user that the pid is about to run such a program, and records what can be had of it.
void agents_note_unfollowed(struct agents *agents, uint32_t pid, uint64_t stamp, const char *path,
                            enum program_kind kind);
