#include "record/kernel/io_request.h"

#include <fcntl.h>

enum {
    // The kernel's tracepoints cut a longer path, and end it with dots.
    SHORTEST_CUT_PATH = 60
};

struct io_place io_request_place(const struct io_request *request, unsigned position) {
    return (struct io_place){request->pid,
                             position ? (int)io_argument(request, position) : AT_FDCWD,
                             request->end ? request->end->time : request->start};
}

// The bytes from `address` to the end of the copy.
static const char *find(const struct io_request *request, uint64_t address, size_t *room) {
    const struct stack_copy *copy = &request->end->copy;
    uint64_t offset = address - copy->registers.values[CFI_RSP];
    *room = offset < copy->size ? copy->size - offset : 0;
    return *room ? copy->bytes + offset : NULL;
}

bool io_request_peek(const struct io_request *request, uint64_t address, void *value, size_t size) {
    size_t room;
    const char *bytes = find(request, address, &room);
    if (!bytes || room < size)
        return false;
    memcpy(value, bytes, size);
    return true;
}

static bool is_cut(const char *path) {
    size_t length = strlen(path);
    return length >= SHORTEST_CUT_PATH && strcmp(path + length - strlen("..."), "...") == 0;
}

const char *io_request_path(const struct io_request *request, bool *is_whole) {
    uint64_t address = io_argument(request, request->call->other);
    size_t room;
    const char *on_stack = find(request, address, &room);
    *is_whole = true;
    if (request->kernel_path && !is_cut(request->kernel_path))
        return request->kernel_path;
    if (request->libc_path && request->libc_path_address == address)
        return request->libc_path;
    if (on_stack && memchr(on_stack, 0, room))
        return on_stack;
    *is_whole = false;
    return request->kernel_path;
}

static char *name_address(const struct io_request *request, uint64_t address, size_t size) {
    struct sockaddr_storage copy = {0};
    const char *protocol = request->file->name.protocol;
    return size <= sizeof copy && io_request_peek(request, address, &copy, size)
               ? io_name_address(protocol ? protocol : "ip", &copy, size)
               : NULL;
}

char *io_request_peek_address(const struct io_request *request) {
    const struct io_call *call = request->call;
    uint64_t length = io_argument(request, call->other + 1U);
    socklen_t size = (socklen_t)length;
    // Where the kernel gives the address, it gives the size too.
    bool is_given = call->receives || call->role == IO_ACCEPT;
    if (is_given && !io_request_peek(request, length, &size, sizeof size))
        return NULL;
    return name_address(request, io_argument(request, call->other), size);
}

char *io_request_peek_peer(const struct io_request *request, const struct msghdr *message) {
    return name_address(request, (uint64_t)message->msg_name, message->msg_namelen);
}

void io_request_clear(struct io_request *request) {
    io_file_release(request->file);
    io_file_release(request->other_file);
    free(request->kernel_path);
    free(request->libc_path);
    *request = (struct io_request){0};
}
