// A thread's system call, put together from the tracepoints that fire between its start and end.
#pragma once

#include "record/kernel/io_calls.h"
#include "record/kernel/io_files.h"
#include "record/perf/perf_sample.h"

struct io_request {
    const struct io_call *call; // NULL between calls
    uint64_t arguments[IO_ARGUMENT_COUNT];
    uint32_t pid;
    uint64_t start;
    // Held from the start, since another thread may close their descriptors meanwhile.
    struct io_file *file, *other_file;
    char *kernel_path, *libc_path; // as the kernel and a uprobe read it; either may be NULL
    uint64_t libc_path_address;
    uint64_t socket_bytes; // that the socket layer reported
    bool has_socket_bytes, is_agents;

    uint32_t stack;
    bool has_stack, is_truncated;

    // Once it returns.
    int64_t result;
    const struct perf_sample *end;
};

// `position` counts from 1, and zero gives zero.
static inline uint64_t io_argument(const struct io_request *request, unsigned position) {
    return position ? request->arguments[position - 1] : 0;
}

// The descriptor in an argument, or the working folder for position zero.
struct io_place io_request_place(const struct io_request *request, unsigned position);

// Reads the program's memory as it was when the call returned. That is possible only within
// the copy of its stack: to read the live process would give what is there by now.
bool io_request_peek(const struct io_request *request, uint64_t address, void *value, size_t size);

// The path in the call's `other` argument, valid for as long as `end`. NULL if none of it is known.
const char *io_request_path(const struct io_request *request, bool *is_whole);

// The name of the socket address in the call's `other` argument, or NULL. The caller frees it.
char *io_request_peek_address(const struct io_request *request);

// The same for a message.
char *io_request_peek_peer(const struct io_request *request, const struct msghdr *message);

void io_request_clear(struct io_request *request);
