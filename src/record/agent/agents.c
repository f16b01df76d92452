#include "record/agent/agents.h"

#include "record/processes.h"

#include <arpa/inet.h>
#include <linux/filter.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_MESSAGES_PER_ROUND = 4096,
    MAX_WAITING_JIT_FILES = 16,
    SHORTEST_QUEUE = 10, // of the socket: the default of net.unix.max_dgram_qlen
};

const char *agents_obstacle(enum program_kind kind) {
    switch (kind) {
    case PROGRAM_STATIC:
        return "it is statically linked, so wick's agent cannot be loaded into it";
    case PROGRAM_PRIVILEGED:
        return "it is setuid or has capabilities, so wick's agent cannot be loaded into it";
    case PROGRAM_FOREIGN:
        return "it is 32-bit or does not use the system's C library";
    default:
        return "wick's agent is out of its reach; install wick where that user and root folder see "
               "it";
    }
}

void agents_note_unfollowed(struct agents *agents, uint32_t pid, uint64_t stamp, const char *path,
                            enum program_kind kind) {
    struct recording *recording = agents->recording;
    uint32_t flags = recording->settings.flags;
    // The kernel takes perf events away from a program that gains privilege.
    bool has_perf = flags & WIRE_PERF && kind != PROGRAM_PRIVILEGED;
    if (flags & WIRE_HEAP)
        recording_note(recording, SOURCE_HEAP, "no heap for %s: %s", path, agents_obstacle(kind));
    else if (flags & WIRE_SCOPES)
        recording_note(recording, SOURCE_SCOPES, "no scopes for %s: %s", path,
                       agents_obstacle(kind));
    if (flags & WIRE_INSTRUCTIONS)
        recording_note(recording, SOURCE_INSTRUCTIONS, "no instructions are counted in %s: %s",
                       path, agents_obstacle(kind));
    if (flags & WIRE_CPU && !has_perf)
        recording_note(recording, SOURCE_CPU, "no CPU stacks for %s: %s, and perf cannot sample it",
                       path, agents_obstacle(kind));
    if (!has_perf)
        ARRAY_PUSH(agents->departures, {stamp, pid, allocate_copy(path)});
}

static void play_departure(struct stream *stream, uint64_t last_stamp) {
    (void)last_stamp;
    struct agents *agents = (struct agents *)stream;
    struct departure departure = agents->departures.items[0];
    memmove(agents->departures.items, agents->departures.items + 1,
            --agents->departures.count * sizeof departure);
    stream->next_stamp =
        agents->departures.count ? agents->departures.items[0].stamp : STREAM_EMPTY;

    uint64_t time = record_clock_time(&agents->recording->clock, departure.stamp);
    struct process *process = processes_start(agents->recording, departure.pid, 0, time);
    process->watch.is_unreachable = true;
    process_set_command(process, departure.path, strlen(departure.path));
    process_publish(process);
    free(departure.path);
}

// Any user can send to an abstract socket. The kernel drops what lacks the token, so a stranger can
// neither fill the queue nor pass a descriptor that takes for ever to close. Where a sandbox allows
// no filter, agents_receive still checks.
static void shut_out_strangers(int socket, uint64_t token) {
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct wire_message, token)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, ntohl((uint32_t)token), 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct wire_message, token) + sizeof(uint32_t)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, ntohl((uint32_t)(token >> 32)), 0, 1),
        BPF_STMT(BPF_RET, UINT32_MAX),
        BPF_STMT(BPF_RET, 0),
    };
    struct sock_fprog filter = {COUNT_OF(code), code};
    setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
}

bool agents_open(struct agents *agents, struct recording *recording, struct error *error) {
    *agents = (struct agents){.stream.play = play_departure, .recording = recording};
    agents->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    uint64_t random[3] = {0};
    bool has_random = getrandom(random, sizeof random, 0) == sizeof random;
    recording->settings.socket_name = random[0];
    recording->settings.token = random[1];
    recording->settings.reply_token = random[2];
    if (agents->socket >= 0) // or its errno would be lost
        shut_out_strangers(agents->socket, recording->settings.token);
    struct sockaddr_un address;
    socklen_t size = wire_socket_address(recording->settings.socket_name, &address);
    if (agents->socket < 0 || !has_random ||
        setsockopt(agents->socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) != 0 ||
        bind(agents->socket, (struct sockaddr *)&address, size) != 0)
        return error_set(error, "cannot open a socket for the agent: %m");
    return true;
}

void agents_close(struct agents *agents) {
    ARRAY_EACH (link, agents->links) {
        (*link)->header->farewell = agents->recording->settings.reply_token;
        link_destroy(*link);
    }
    ARRAY_EACH (departure, agents->departures)
        free(departure->path);
    function_requests_clear(&agents->functions);
    free(agents->links.items);
    free(agents->departures.items);
    close(agents->socket);
    *agents = (struct agents){.socket = -1};
}

struct envelope {
    struct wire_message message;
    uint32_t pid;
    uid_t user;
    gid_t group;
    int files[WIRE_MAX_DESCRIPTORS];
    size_t file_count;
    bool lacks_files;
};

static bool receive(int socket, struct envelope *envelope) {
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof envelope->files)];
    } control;
    *envelope = (struct envelope){0};
    struct msghdr header = {.msg_iov =
                                &(struct iovec){&envelope->message, sizeof envelope->message - 1},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    if (recvmsg(socket, &header, MSG_CMSG_CLOEXEC) < 0)
        return false;
    envelope->lacks_files = header.msg_flags & MSG_CTRUNC;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&header); part; part = CMSG_NXTHDR(&header, part)) {
        size_t size = part->cmsg_len - CMSG_LEN(0);
        if (part->cmsg_type == SCM_CREDENTIALS) {
            const struct ucred *sender = (const struct ucred *)CMSG_DATA(part);
            envelope->pid = (uint32_t)sender->pid;
            envelope->user = sender->uid;
            envelope->group = sender->gid;
        } else if (part->cmsg_type == SCM_RIGHTS && size <= sizeof envelope->files) {
            memcpy(envelope->files, CMSG_DATA(part), size);
            envelope->file_count = size / sizeof(int);
        }
    }
    return true;
}

static void greet(struct agents *agents, struct envelope *envelope) {
    if (envelope->file_count && !link_is_safe_to_map(envelope->files[envelope->file_count - 1])) {
        link_note_damage(agents->recording, envelope->pid);
        return;
    }
    struct link *link = NULL;
    if (envelope->file_count)
        link =
            link_create(agents->recording, envelope->pid, envelope->files[--envelope->file_count]);
    if (!link) {
        recording_note(agents->recording, 0,
                       "a process was not recorded: wick has run out of descriptors or memory "
                       "(see ulimit -Hn)");
        return;
    }
    ARRAY_EACH (older, agents->links)
        (*older)->is_complete |= (*older)->pid == link->pid;
    ARRAY_PUSH(agents->links, link);
    processes_watch(agents->recording, link->pid);
}

static void take_jit_file(struct agents *agents, struct envelope *envelope) {
    struct link *sender = NULL;
    ARRAY_EACH (link, agents->links)
        if ((*link)->pid == envelope->pid)
            sender = *link;
    if (!sender || !envelope->file_count || envelope->message.detail >= WIRE_JIT_FORMAT_COUNT ||
        sender->jit_files.count >= MAX_WAITING_JIT_FILES)
        return;
    ARRAY_PUSH(sender->jit_files,
               {envelope->files[--envelope->file_count], envelope->message.detail});
    link_hand_over_jit_files(sender);
}

static void act(struct agents *agents, struct envelope *envelope) {
    const struct wire_message *message = &envelope->message;
    if (envelope->lacks_files && message->type != MESSAGE_HELLO)
        recording_note(agents->recording, 0,
                       "some names are missing: wick has run out of descriptors (see ulimit -Hn)");
    other_users_add(&agents->recording->users, envelope->user, envelope->group);
    if (message->type >= MESSAGE_TYPE_COUNT ||
        record_clock_is_future(&agents->recording->clock, message->stamp)) {
        link_note_damage(agents->recording, envelope->pid);
    } else if (message->type == MESSAGE_HELLO) {
        greet(agents, envelope);
    } else if (message->type == MESSAGE_FILES) {
        while (envelope->file_count)
            modules_add_file(&agents->recording->modules, envelope->files[--envelope->file_count]);
    } else if (message->type == MESSAGE_NOTE) {
        recording_note(agents->recording, message->detail & WIRE_ANY, "%s", message->text);
    } else if (message->type == MESSAGE_UNFOLLOWED) {
        agents_note_unfollowed(agents, envelope->pid, message->stamp, message->text,
                               message->detail);
    } else if (message->type == MESSAGE_FUNCTIONS && envelope->file_count) {
        function_requests_answer(&agents->functions, agents->recording, envelope->pid,
                                 envelope->files[0]);
    } else if (message->type == MESSAGE_JIT_FILE) {
        take_jit_file(agents, envelope);
    } else if (message->type == MESSAGE_OPTIONS) {
        recording_add_runtime_options(agents->recording, message->text);
    } else if (message->type == MESSAGE_PROBES && envelope->file_count) {
        function_requests_answer_probes(agents->recording, envelope->files[0]);
    } else if (message->type == MESSAGE_COPIES && envelope->file_count) {
        function_requests_answer_copies(agents->recording, envelope->pid, envelope->files[0]);
    } else if (message->type == MESSAGE_REFUSED) {
        function_requests_note_refusal(&agents->functions, agents->recording, message->text);
    }
}

// A program that gave up on its first message had no other way to say so.
static void notice_stall(struct agents *agents, int received) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    time_t last = agents->received_at
                      ? agents->received_at
                      : (time_t)(agents->recording->clock.start.monotonic / 1000000000);
    if (received >= SHORTEST_QUEUE && now.tv_sec - last >= WIRE_PATIENCE_SECONDS)
        recording_note(agents->recording, 0,
                       "wick was held up for seconds, and processes that started meanwhile may be "
                       "missing");
    agents->received_at = now.tv_sec;
}

void agents_receive(struct agents *agents) {
    struct envelope envelope;
    int count = 0;
    for (; count < MAX_MESSAGES_PER_ROUND && receive(agents->socket, &envelope); count++) {
        if (envelope.message.token == agents->recording->settings.token)
            act(agents, &envelope);
        while (envelope.file_count)
            close(envelope.files[--envelope.file_count]);
    }
    if (agents->recording) // not while attached, where there are no agents
        notice_stall(agents, count);
}

double agents_prepare(struct agents *agents, struct merge *merge) {
    double fullest = 0;
    size_t kept = 0;
    ARRAY_EACH (item, agents->links) {
        struct link *link = *item;
        if (link->is_detached) {
            link_destroy(link);
            continue;
        }
        const struct pid_entry *entry = map_get_pointer(&agents->recording->pids, link->pid);
        link->is_complete |= !entry || entry->dead_in;
        if (link->process)
            questions_ask(&link->process->code.questions, &link->header->questions);
        double fullness = link_prepare(link, merge);
        fullest = fullness > fullest ? fullness : fullest;
        agents->links.items[kept++] = link;
    }
    agents->links.count = kept;
    agents->stream.next_stamp =
        agents->departures.count ? agents->departures.items[0].stamp : STREAM_EMPTY;
    merge_add(merge, &agents->stream);
    return fullest;
}
