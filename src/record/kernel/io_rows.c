#include "record/kernel/io_rows.h"

#include <errno.h>

// False if some of the messages lie outside the copy of the stack.
static bool sum_messages(const struct io_request *request, uint64_t *bytes) {
    struct mmsghdr message;
    uint64_t address = io_argument(request, request->call->other);
    for (int64_t index = 0; index < request->result; index++, address += sizeof message) {
        if (!io_request_peek(request, address, &message, sizeof message))
            return false;
        *bytes += message.msg_len;
    }
    return true;
}

static uint64_t bytes_of(struct io_files *files, const struct io_request *request) {
    const struct io_call *call = request->call;
    uint64_t bytes = 0;
    // What is peeked at is counted when it is read.
    if (request->result <= 0 || (call->receives && io_argument(request, call->flags) & MSG_PEEK))
        return 0;
    if (call->role != IO_MESSAGES)
        return (uint64_t)request->result;
    if (sum_messages(request, &bytes))
        return bytes;
    if (request->has_socket_bytes)
        return request->socket_bytes;
    recording_note(files->recording, SOURCE_IO,
                   "bytes of %s are missing: counting them all needs Linux 6.3", call->name);
    return bytes;
}

static char *peer_of_messages(const struct io_request *request, int64_t count) {
    char *first = NULL;
    uint64_t address = io_argument(request, request->call->other);
    for (int64_t index = 0; index < count; index++, address += sizeof(struct mmsghdr)) {
        struct msghdr message;
        char *peer = io_request_peek(request, address, &message, sizeof message)
                         ? io_request_peek_peer(request, &message)
                         : NULL;
        if (!first && peer) {
            first = peer;
            continue;
        }
        bool is_same = first && peer && strcmp(first, peer) == 0;
        free(peer);
        if (is_same)
            continue;
        free(first);
        return first ? allocate_format("%s [several]", request->file->name.protocol) : NULL;
    }
    return first;
}

// The peer that the call itself names, or NULL. TCP ignores one.
static char *peer_of(const struct io_request *request) {
    const char *protocol = request->file->name.protocol;
    enum io_role role = request->call->role;
    if (request->result < 0 || !protocol || strcmp(protocol, "tcp") == 0)
        return NULL;
    if (role == IO_ADDRESSED)
        return io_request_peek_address(request);
    if (role == IO_MESSAGE || role == IO_MESSAGES)
        return peer_of_messages(request, role == IO_MESSAGE ? 1 : request->result);
    return NULL;
}

unsigned io_rows_write(struct io_files *files, const struct io_request *request) {
    const struct io_call *call = request->call;
    struct trace_writer *writer = files->recording->writer;
    if (request->result == -EBADF || (!request->file && !call->label))
        return 0;
    struct trace_event row = {.time = request->start,
                              .duration = request->end->time - request->start,
                              .context = thread_context(perf_sample_payer(request->end)),
                              .stack = request->stack,
                              .weight = bytes_of(files, request),
                              .count = 1,
                              .detail = trace_writer_string(writer, call->name)};
    char *peer = request->file ? peer_of(request) : NULL;
    if (peer || !request->file) {
        row.label = trace_writer_string(writer, peer ? peer : call->label);
        io_files_write(files, peer ? IO_NET : IO_DISK, &row);
        free(peer);
        return 1;
    }
    io_files_charge(files, request->file, io_request_place(request, call->descriptor), row);
    if (!request->other_file)
        return 1;
    io_files_charge(files, request->other_file, io_request_place(request, call->other), row);
    return 2;
}
