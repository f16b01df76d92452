#include "record/kernel/io_calls.h"

#include "base/allocate.h"

#include <sys/syscall.h>

#define CALL(call, ...) [SYS_##call] = {.name = #call, __VA_ARGS__}

static const struct io_call calls[IO_CALL_LIMIT] = {
    CALL(read, IO_TRANSFER, 1),
    CALL(write, IO_TRANSFER, 1),
    [SYS_pread64] = {.name = "pread", IO_TRANSFER, 1},
    [SYS_pwrite64] = {.name = "pwrite", IO_TRANSFER, 1},
    CALL(readv, IO_TRANSFER, 1),
    CALL(writev, IO_TRANSFER, 1),
    CALL(preadv, IO_TRANSFER, 1),
    CALL(pwritev, IO_TRANSFER, 1),
    CALL(preadv2, IO_TRANSFER, 1),
    CALL(pwritev2, IO_TRANSFER, 1),
    CALL(vmsplice, IO_TRANSFER, 1),
    CALL(sendfile, IO_COPY, 2, 1),
    CALL(splice, IO_COPY, 1, 3),
    CALL(tee, IO_COPY, 1, 2),
    CALL(copy_file_range, IO_COPY, 1, 3),
    CALL(sendto, IO_ADDRESSED, 1, 5, 4),
    CALL(recvfrom, IO_ADDRESSED, 1, 5, 4, .receives = true),
    CALL(sendmsg, IO_MESSAGE, 1, 2, 3),
    CALL(recvmsg, IO_MESSAGE, 1, 2, 3, .receives = true),
    CALL(sendmmsg, IO_MESSAGES, 1, 2, 4),
    CALL(recvmmsg, IO_MESSAGES, 1, 2, 4, .receives = true),
    CALL(fsync, IO_SYNC, 1),
    CALL(fdatasync, IO_SYNC, 1),
    CALL(sync_file_range, IO_SYNC, 1),
    CALL(syncfs, IO_SYNC, 1),
    CALL(msync, IO_SYNC_MAPPING, .label = "[mapped file]"),
    CALL(sync, IO_SYNC_ALL, .label = "[all files]"),

    CALL(open, IO_OPEN, 0, 1, 2),
    CALL(creat, IO_OPEN, 0, 1),
    CALL(openat, IO_OPEN, 1, 2, 3),
    CALL(openat2, IO_OPEN, 1, 2),
    CALL(chdir, IO_CHDIR, 0, 1),
    CALL(fchdir, IO_FCHDIR, 1),
    CALL(close, IO_CLOSE, 1),
    CALL(close_range, IO_CLOSE_RANGE, 0, 0, 3),
    CALL(dup, IO_DUP, 1),
    CALL(dup2, IO_DUP_ONTO, 1, 2),
    CALL(dup3, IO_DUP_ONTO, 1, 2, 3),
    CALL(fcntl, IO_FCNTL, 1),
    CALL(ioctl, IO_IOCTL, 1),
    CALL(socket, IO_SOCKET, 0, 0, 2),
    CALL(socketpair, IO_SOCKET_PAIR, 0, 4, 2),
    CALL(pipe, IO_PIPE, 0, 1),
    CALL(pipe2, IO_PIPE, 0, 1, 2),
    CALL(bind, IO_BIND, 1, 2),
    CALL(connect, IO_CONNECT, 1, 2),
    CALL(accept, IO_ACCEPT, 1, 2),
    CALL(accept4, IO_ACCEPT, 1, 2, 4),
    CALL(shutdown, IO_SHUTDOWN, 1),
    CALL(eventfd, IO_CREATE, .label = "[eventfd]"),
    CALL(eventfd2, IO_CREATE, .flags = 2, .label = "[eventfd]"),
    CALL(timerfd_create, IO_CREATE, .flags = 2, .label = "[timerfd]"),
    CALL(signalfd4, IO_CREATE, .flags = 4, .label = "[signalfd]"),
    CALL(inotify_init1, IO_CREATE, .flags = 1, .label = "[inotify]"),
    CALL(memfd_create, IO_CREATE, .label = "[memfd]"),
    CALL(io_uring_setup, IO_QUEUE, .label = "io_uring"),
    CALL(io_setup, IO_QUEUE, .label = "Linux AIO"),
};

const struct io_call *io_call_find(uint64_t number) {
    return number < IO_CALL_LIMIT && calls[number].name ? &calls[number] : NULL;
}

enum io_peek io_call_peek(const struct io_call *call) {
    switch (call->role) {
    case IO_ADDRESSED:
    case IO_MESSAGE:
    case IO_OPEN:
    case IO_CHDIR:
        return IO_PEEK_NEAR;
    case IO_MESSAGES:
    case IO_SOCKET_PAIR:
    case IO_PIPE:
    case IO_BIND:
    case IO_CONNECT:
    case IO_ACCEPT:
        return IO_PEEK_FAR;
    default:
        return IO_PEEK_NONE;
    }
}

// The kernel tries the terms in turn for each system call of the program, so runs become ranges.
char *io_calls_filter(const bool chosen[IO_CALL_LIMIT]) {
    char *filter = allocate_copy("");
    for (int first = 0; first < IO_CALL_LIMIT; first++) {
        if (!chosen[first])
            continue;
        int last = first;
        while (last + 1 < IO_CALL_LIMIT && chosen[last + 1])
            last++;
        char *before = filter;
        const char *joint = *before ? "||" : "";
        filter = first == last
                     ? allocate_format("%s%sid==%d", before, joint, first)
                     : allocate_format("%s%s(id>=%d&&id<=%d)", before, joint, first, last);
        free(before);
        first = last;
    }
    return filter;
}
