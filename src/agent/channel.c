#include "agent/channel.h"

#include "agent/state.h"
#include "wire/copies.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>

// In a forked child it is the parent's, until the child has its own.
static struct wire_header *latest_header;
static size_t slot_limit;
static _Atomic size_t slots_taken;

// The page of the file before slot N, wherever it is mapped; see channel_add_slot.
static char *_Atomic page_before[WIRE_MAX_SLOTS + 1];

// The first page of the next block of counters.
static char *next_copy_block;
static size_t copy_blocks_left;

bool channel_recorder_has_left(void) {
    return latest_header && latest_header->farewell == agent_settings.reply_token;
}

static long connect_to_recorder(void) {
    if (channel_recorder_has_left())
        return -ECONNREFUSED;
    struct sockaddr_un address;
    socklen_t size = wire_socket_address(agent_settings.socket_name, &address);
    long connection = SYSTEM_CALL(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    long result =
        connection < 0 ? connection : SYSTEM_CALL(SYS_connect, connection, &address, size);
    if (connection >= 0 && result < 0)
        SYSTEM_CALL(SYS_close, connection);
    return result < 0 ? result : connection;
}

bool channel_recorder_is_gone(void) {
    long connection = connect_to_recorder();
    if (connection >= 0)
        SYSTEM_CALL(SYS_close, connection);
    return connection == -ECONNREFUSED;
}

// A recorder that is stopped costs a family of processes one wait, and not one for each message.
static int patience_seconds(void) {
    return latest_header && latest_header->is_recorder_stuck ? 0 : WIRE_PATIENCE_SECONDS;
}

static void count_failure(long failure) {
    if (!latest_header)
        return;
    latest_header->lost_messages++;
    if (failure == -EAGAIN)
        latest_header->is_recorder_stuck = true;
}

bool channel_await_recorder(void) {
    struct pollfd connection = {(int)connect_to_recorder(), POLLOUT, 0};
    if (connection.fd < 0)
        return true; // the next program will find out for itself
    struct timespec left = {.tv_sec = patience_seconds()};
    long ready;
    do
        ready = SYSTEM_CALL(SYS_ppoll, &connection, 1, &left, NULL, 0);
    while (ready == -EINTR);
    SYSTEM_CALL(SYS_close, connection.fd);
    if (!ready)
        count_failure(-EAGAIN);
    return ready;
}

// Gives a negative errno if it fails.
static long send_message(enum wire_message_type type, uint32_t detail, const char *const *text,
                         const int *descriptors, size_t descriptor_count) {
    struct wire_message message = {agent_settings.token, agent_stamp(), type, detail, {0}};
    for (size_t length = 0; text && *text; text++)
        for (const char *letter = *text; *letter && length < sizeof message.text - 1; letter++)
            message.text[length++] = *letter;
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(WIRE_MAX_DESCRIPTORS * sizeof(int))];
    } control = {.header = {CMSG_LEN(descriptor_count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    struct msghdr envelope = {.msg_iov = &(struct iovec){&message, sizeof message},
                              .msg_iovlen = 1};
    if (descriptor_count) {
        memcpy(CMSG_DATA(&control.header), descriptors, descriptor_count * sizeof(int));
        envelope.msg_control = &control;
        envelope.msg_controllen = CMSG_SPACE(descriptor_count * sizeof(int));
    }
    long connection = connect_to_recorder();
    if (connection < 0)
        return connection;
    struct timeval timeout = {.tv_sec = patience_seconds()};
    SYSTEM_CALL(SYS_setsockopt, connection, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    long result;
    do
        result = SYSTEM_CALL(SYS_sendmsg, connection, &envelope,
                             MSG_NOSIGNAL | (timeout.tv_sec ? 0 : MSG_DONTWAIT));
    while (result == -EINTR);
    SYSTEM_CALL(SYS_close, connection);
    return result;
}

bool channel_send(enum wire_message_type type, uint32_t detail, const char *const *text,
                  const int *descriptors, size_t descriptor_count) {
    long result = send_message(type, detail, text, descriptors, descriptor_count);
    if (result < 0)
        count_failure(result);
    return result >= 0;
}

// Growing a file past RLIMIT_FSIZE raises SIGXFSZ, even a file in memory.
static uint64_t file_limit(void) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYSTEM_CALL(SYS_getrlimit, RLIMIT_FSIZE, &limit);
    return limit.rlim_cur;
}

static size_t slots_within_file_limit(void) {
    size_t count = WIRE_MAX_SLOTS;
    for (uint64_t limit = file_limit(); count && wire_slot_offset(count) > limit;)
        count--;
    return count;
}

static void make_copy_blocks(int file) {
    uint64_t size = wire_copy_block_offset(WIRE_MAX_COPY_BLOCKS);
    if (size > file_limit() || SYSTEM_CALL(SYS_ftruncate, file, size) < 0)
        return;
    long page = SYSTEM_CALL(SYS_mmap, 0, WIRE_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                            wire_copy_block_offset(0));
    if (page < 0)
        return;
    SYSTEM_CALL(SYS_madvise, page, WIRE_PAGE, MADV_DONTDUMP);
    next_copy_block = (char *)page;
    copy_blocks_left = WIRE_MAX_COPY_BLOCKS;
}

static struct wire_header *share(int file) {
    // The seal spares the recorder a SIGBUS from a file that shrinks under it.
    if (!slot_limit || SYSTEM_CALL(SYS_ftruncate, file, wire_slot_offset(slot_limit)) < 0 ||
        SYSTEM_CALL(SYS_fcntl, file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) < 0)
        return NULL;
    if (agent_settings.flags & WIRE_INSTRUCTIONS)
        make_copy_blocks(file);
    long header = SYSTEM_CALL(SYS_mmap, 0, WIRE_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (header < 0)
        return NULL;
    SYSTEM_CALL(SYS_madvise, header, WIRE_PAGE, MADV_DONTDUMP);
    if (channel_send(MESSAGE_HELLO, 0, NULL, &file, 1))
        return (struct wire_header *)header;
    SYSTEM_CALL(SYS_munmap, header, WIRE_PAGE);
    return NULL;
}

bool channel_open(void) {
    for (; slots_taken; slots_taken--) // those of the process that forked this one
        page_before[slots_taken] = NULL;
    if (next_copy_block)
        SYSTEM_CALL(SYS_munmap, next_copy_block, WIRE_PAGE);
    next_copy_block = NULL;
    copy_blocks_left = 0;
    slot_limit = slots_within_file_limit();
    int file = (int)SYSTEM_CALL(SYS_memfd_create, "wick", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    agent_process.header = file < 0 ? NULL : share(file);
    if (file >= 0)
        SYSTEM_CALL(SYS_close, file);
    page_before[0] = (char *)agent_process.header;
    if (!agent_process.header)
        CHANNEL_NOTE(0, "a process was not recorded: it could not make shared memory, for want of "
                        "descriptors, memory or file size (see ulimit -a)");
    if (agent_process.header && latest_header)
        SYSTEM_CALL(SYS_munmap, latest_header, WIRE_PAGE);
    if (agent_process.header)
        latest_header = agent_process.header;
    return agent_process.header;
}

// With an old size of zero, mremap maps the same file again from that page on, as far as is asked.
// That reaches a new slot without a descriptor, and without reserving addresses for all of them.
static char *map_slot(size_t number) {
    size_t nearest = number;
    while (!page_before[nearest])
        nearest--;
    size_t skipped = WIRE_PAGE + wire_slot_offset(number) - wire_slot_offset(nearest);
    long start = SYSTEM_CALL(SYS_mremap, page_before[nearest], 0, skipped + wire_slot_size(number),
                             MREMAP_MAYMOVE);
    if (start < 0)
        return NULL;
    SYSTEM_CALL(SYS_munmap, start, skipped);
    return (char *)start + skipped;
}

struct wire_slot *channel_add_slot(size_t *number) {
    size_t taken = slots_taken;
    do
        if (taken >= slot_limit)
            return NULL;
    while (!atomic_compare_exchange_weak(&slots_taken, &taken, taken + 1));
    char *slot = map_slot(taken);
    if (!slot)
        return NULL;
    page_before[taken + 1] = slot + wire_slot_size(taken) - WIRE_PAGE;
    _Atomic uint32_t *published = &agent_process.header->slot_count;
    for (uint32_t count = *published; count <= taken;)
        atomic_compare_exchange_weak(published, &count, (uint32_t)taken + 1);
    *number = taken;
    return (struct wire_slot *)slot;
}

bool channel_has_copy_blocks(void) {
    return copy_blocks_left;
}

// As map_slot.
struct wire_copy_block *channel_add_copy_block(void) {
    long start = copy_blocks_left ? SYSTEM_CALL(SYS_mremap, next_copy_block, 0,
                                                WIRE_COPY_BLOCK_SIZE + WIRE_PAGE, MREMAP_MAYMOVE)
                                  : -ENOSPC;
    if (start < 0)
        return NULL;
    char *taken = next_copy_block;
    next_copy_block = (char *)start + WIRE_COPY_BLOCK_SIZE;
    SYSTEM_CALL(SYS_munmap, taken, WIRE_PAGE);
    copy_blocks_left--;
    return (struct wire_copy_block *)start;
}
