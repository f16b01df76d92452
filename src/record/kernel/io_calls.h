// The system calls that move bytes or change what a descriptor means, as a table.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum io_role {
    // These are recorded.
    IO_TRANSFER,  // returns its bytes
    IO_COPY,      // the same, from `descriptor` to `other`
    IO_ADDRESSED, // a transfer with a socket address in `other`
    IO_MESSAGE,   // a transfer with a msghdr in `other`
    IO_MESSAGES,  // returns how many of the mmsghdrs in `other` it moved
    IO_SYNC,
    IO_SYNC_MAPPING,
    IO_SYNC_ALL,
    // These only keep the names right.
    IO_OPEN, // of the path in `other`, from the folder in `descriptor`
    IO_CHDIR,
    IO_FCHDIR,
    IO_CLOSE,
    IO_CLOSE_RANGE,
    IO_DUP,
    IO_DUP_ONTO,
    IO_FCNTL,
    IO_IOCTL,
    IO_SOCKET,
    IO_SOCKET_PAIR,
    IO_PIPE,
    IO_BIND,
    IO_CONNECT,
    IO_ACCEPT,
    IO_SHUTDOWN,
    IO_CREATE, // something that is neither file nor socket, called `label`
    IO_QUEUE,  // sets up I/O that needs no further system calls
};

// How much of the caller's stack is copied when the call returns, to read what its arguments
// point to.
enum io_peek {
    IO_PEEK_NONE = 0,
    IO_PEEK_NEAR = 1024,
    IO_PEEK_FAR = 8192
};

struct io_call {
    const char *name;
    enum io_role role;
    uint8_t descriptor, other, flags; // positions of arguments from 1, or zero
    bool receives;
    const char *label;
};

enum {
    IO_ARGUMENT_COUNT = 6,
    IO_CALL_LIMIT = 512
};

// NULL for a call that does not matter.
const struct io_call *io_call_find(uint64_t number);

static inline bool io_call_is_recorded(const struct io_call *call) {
    return call->role < IO_OPEN;
}

enum io_peek io_call_peek(const struct io_call *call);

// A filter for raw_syscalls' tracepoints that passes the chosen numbers. The caller frees it.
char *io_calls_filter(const bool chosen[IO_CALL_LIMIT]);
