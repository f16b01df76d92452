// Writes what no agent would, to the recorder that started it.
//
//   scribbler break WHAT    one definite fault
//   scribbler scribble SEED children that overwrite their agents' rings while they allocate
//   scribbler forge SEED    children that send well-framed records of nonsense
//   scribbler module SEED   children that claim to run damaged copies of this program
//   scribbler flood COUNT   messages without the token, as any user could send
//
// Whatever happens, the first process allocates 12345 bytes in `unharmed`.
#include "../../src/wire/records.h"
#include "../../src/wire/wire.h"
#include "known.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <x86intrin.h>

enum {
    CHILDREN = 12,
    RECORDS = 3000,
    SLOTS = 2,
};

static struct wire_settings settings;
static uint64_t seed;

// The agent has taken the variable out of `environ`, but its text is still there.
static void read_settings(void) {
    static char text[1 << 20];
    ssize_t size = read(open("/proc/self/environ", O_RDONLY), text, sizeof text);
    const char *digit = memmem(text, (size_t)size, "WICK_AGENT=", 11);
    CHECK(digit);
    digit += 11;
    for (size_t index = 0; index < sizeof settings; index++, digit += 2)
        ((uint8_t *)&settings)[index] = (uint8_t)((digit[0] - 'a') | (digit[1] - 'a') << 4);
}

static uint64_t now(void) {
    return settings.flags & WIRE_TSC ? __rdtsc() : (uint64_t)(seconds_of(CLOCK_MONOTONIC) * 1e9);
}

static uint32_t below(uint32_t limit) {
    return next_random(&seed) % limit;
}

static uint64_t any_word(void) {
    return (uint64_t)next_random(&seed) << 33 ^ next_random(&seed);
}

// Mostly small, so that the handles, names and addresses of different records meet.
static uint64_t likely_word(void) {
    uint64_t choices[] = {below(4),
                          below(4),
                          below(4),
                          below(70),
                          below(8) * 4096UL,
                          below(8) * 4096UL,
                          -(uint64_t)below(3),
                          1UL << below(64),
                          any_word(),
                          (uint64_t)&likely_word + below(64),
                          (uint64_t)&printf + below(9000)};
    return choices[below(sizeof choices / sizeof *choices)];
}

static void send_message(struct wire_message message, size_t size, int file, int flags) {
    struct sockaddr_un address;
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof file)];
    } control = {.header = {CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &file, sizeof file);
    struct msghdr envelope = {.msg_name = &address,
                              .msg_namelen = wire_socket_address(settings.socket_name, &address),
                              .msg_iov = &(struct iovec){&message, size},
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = file < 0 ? 0 : sizeof control};
    int connection = socket(AF_UNIX, SOCK_DGRAM, 0);
    CHECK(sendmsg(connection, &envelope, flags) == (ssize_t)size);
    close(connection);
}

static void say(uint32_t type, int file) {
    struct wire_message message = {settings.token, now(), type};
    send_message(message, sizeof message, file, 0);
}

// Shared memory of the program's own making, which takes the place of its agent's.
static struct {
    int file;
    struct wire_header *header;
    struct wire_slot *slots[SLOTS];
    uint64_t heads[SLOTS];
} forged;

static uint64_t *append(size_t slot, uint64_t first_word, size_t size) {
    uint64_t *words = (uint64_t *)(wire_event_data(forged.slots[slot]) + forged.heads[slot]);
    forged.heads[slot] += size * sizeof *words;
    words[0] = first_word;
    words[1] = now();
    return words + 2;
}

static uint64_t *add_record(size_t slot, uint64_t type, uint64_t count, uint64_t small) {
    return append(slot, type | count << 16 | small << 32, 2 + count);
}

static void begin_forgery(void) {
    forged.file = memfd_create("forged", MFD_ALLOW_SEALING);
    CHECK(ftruncate(forged.file, (off_t)wire_slot_offset(SLOTS)) == 0);
    char *start =
        mmap(NULL, wire_slot_offset(SLOTS), PROT_READ | PROT_WRITE, MAP_SHARED, forged.file, 0);
    forged.header = (struct wire_header *)start;
    forged.header->slot_count = SLOTS;
    for (size_t slot = 0; slot < SLOTS; slot++)
        forged.slots[slot] = (struct wire_slot *)(start + wire_slot_offset(slot));
    add_record(0, RECORD_PROCESS, 5, 0);
    for (size_t slot = 0; slot < SLOTS; slot++)
        add_record(slot, RECORD_THREAD, 1, (uint64_t)getpid() + slot);
}

static void publish_forgery(void) {
    for (size_t slot = 0; slot < SLOTS; slot++)
        forged.slots[slot]->events.head = forged.heads[slot];
    CHECK(fcntl(forged.file, F_ADD_SEALS, F_SEAL_SHRINK) == 0);
    say(MESSAGE_HELLO, forged.file);
}

static void break_one(const char *what) {
    begin_forgery();
    if (!strcmp(what, "type")) {
        add_record(0, RECORD_TYPE_COUNT, 0, 0);
    } else if (!strcmp(what, "fields")) {
        add_record(0, RECORD_ALLOCATE, 1, 0);
    } else if (!strcmp(what, "length")) {
        append(0, RECORD_SAMPLE | 5000 << 16, 2);
    } else if (!strcmp(what, "pattern")) {
        append(0, RECORD_QUICK_ALLOCATE + 7, 2);
    } else if (!strcmp(what, "size")) {
        add_record(0, RECORD_ALLOCATE, 4, 0)[1] = 1UL << 62;
    } else if (!strcmp(what, "stamp")) {
        add_record(0, RECORD_EXIT, 0, 0)[-1] += 1UL << 50;
    } else if (!strcmp(what, "head")) {
        forged.heads[0] += 1UL << 40;
    } else if (!strcmp(what, "slots")) {
        forged.header->slot_count = SLOTS + 1;
    } else if (!strcmp(what, "lost")) {
        forged.header->lost_records = UINT64_MAX;
    } else if (!strcmp(what, "message")) {
        say(MESSAGE_TYPE_COUNT, -1);
    } else if (!strcmp(what, "shrinking")) {
        say(MESSAGE_HELLO, forged.file);
        usleep(20000);
        CHECK(ftruncate(forged.file, 0) == 0);
        return;
    } else {
        CHECK(!strcmp(what, "nothing"));
    }
    publish_forgery();
}

static void add_nonsense(size_t slot) {
    uint64_t type = RECORD_THREAD + below(RECORD_TYPE_COUNT - RECORD_THREAD);
    uint64_t count = 5 + (below(500) ? below(4) : below(2 * WIRE_MAX_FRAMES));
    uint64_t small = below(8) ? below(3) : below(2) ? WIRE_NO_STACK - below(2) : likely_word();
    if (forged.heads[slot] > WIRE_LARGE_RING_SIZE / 2)
        return;
    uint64_t *words = add_record(slot, type, count, small);
    for (size_t index = 0; index < count; index++)
        words[index] = likely_word();
    if (type == RECORD_PAUSE) // or most records would be passed over
        words[0] = !below(8);
    // Sizes that are out of the question would end the process's recording too soon.
    bool has_sizes = type == RECORD_ALLOCATE || type == RECORD_RESIZED ||
                     type == RECORD_OBJECT_ALLOCATE || type == RECORD_OBJECT_PATTERN;
    for (size_t index = 1; has_sizes && index < 4; index++)
        words[index] %= 1UL << 47;
    if (type == RECORD_ALLOCATE && words[3] < WIRE_PATTERN_COUNT)
        append(slot, likely_word() << 16 | (RECORD_QUICK_ALLOCATE + words[3]), 2);
    for (int left = 5; type == RECORD_OBJECT_PATTERN && left; left--)
        append(slot, (below(2) * WIRE_FIRST_OBJECT + below(4)) << 16 | RECORD_REPEAT, 1);
    if (!below(4))
        append(slot, likely_word() << 16 | (RECORD_FIRST_QUICK + below(4)), 2);
}

static void forge(void) {
    begin_forgery();
    for (int record = 0; record < RECORDS; record++)
        add_nonsense(below(SLOTS));
    add_record(0, RECORD_TYPE_COUNT, 0, 0);
    publish_forgery();
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    int files[] = {-1, ends[0], forged.file, open("/", O_PATH), open("/proc/self/exe", O_RDONLY)};
    for (int count = 0; count < 6; count++) {
        struct wire_message message = {settings.token, now(), 1 + below(MESSAGE_TYPE_COUNT),
                                       (uint32_t)likely_word()};
        memset(message.text, "%\033n"[below(3)], sizeof message.text);
        if (message.type != MESSAGE_UNFOLLOWED)
            send_message(message, below(sizeof message + 1), files[below(5)], 0);
    }
}

// Most of the file is padding, which is not worth damaging.
static int damaged_program(void) {
    static uint8_t bytes[1 << 20];
    ssize_t size = read(open("/proc/self/exe", O_RDONLY), bytes, sizeof bytes);
    for (uint32_t left = 1 + below(60); left;) {
        uint8_t *byte = &bytes[below((uint32_t)size - 4)];
        if (*byte) {
            byte[below(4)] = below(4) ? (uint8_t)any_word() : 0xff;
            left--;
        }
    }
    int file = memfd_create("damaged", 0);
    CHECK(write(file, bytes, (size_t)size) == size);
    return file;
}

static void ask_about(uint64_t key, uint32_t question) {
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    CHECK(write(ends[0], &key, sizeof key) == sizeof key);
    say(question, ends[1]);
}

// The recorder is to choose, copy, name and disassemble its functions.
static void claim_module(void) {
    extern const char __executable_start[], etext[];
    struct stat status;
    int file = damaged_program();
    CHECK(fstat(file, &status) == 0);
    say(MESSAGE_FILES, file);
    ask_about(wire_file_key(&status), MESSAGE_FUNCTIONS);
    ask_about(wire_file_key(&status), MESSAGE_COPIES);
    ask_about(wire_file_key(&status), MESSAGE_PROBES);
    begin_forgery();
    add_record(0, RECORD_LOAD, 2, 0)[0] = wire_file_key(&status);
    for (int sample = 0; sample < RECORDS / 10; sample++) {
        uint64_t *words = add_record(0, RECORD_SAMPLE, 3, 0);
        words[0] = 1000;
        words[2] = below((uint32_t)(etext - __executable_start));
    }
    add_record(0, RECORD_TYPE_COUNT, 0, 0);
    publish_forgery();
}

// The largest of the agent's mappings is the thread's slot.
static struct wire_slot *find_slot(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[512]; fgets(line, sizeof line, maps);) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
        if (strstr(line, "/memfd:wick") && end - start >= wire_slot_size(0))
            return (struct wire_slot *)(end - wire_slot_size(0));
    }
    CHECK(!"the agent has a slot");
}

// It hits what the recorder is about to read, or is reading.
static void scribble(void) {
    struct wire_slot *slot = find_slot();
    uint64_t *words = (uint64_t *)wire_event_data(slot);
    void *blocks[16] = {0};
    for (int turn = 0; turn < RECORDS; turn++) {
        void **block = &blocks[below(16)];
        free(*block);
        *block = keep(malloc(1 + below(200)));
        uint64_t *word =
            &words[(slot->events.head / 8 - 1 - below(8)) % (WIRE_LARGE_RING_SIZE / 8)];
        if (!below(100))
            *word = below(2) ? *word ^ 1UL << below(64) : likely_word();
        if (!below(1000))
            say(MESSAGE_WAKE, -1);
    }
    slot->events.head += 1UL << 40;
}

static void wake_recorder(void) {
    kill(getppid(), SIGCONT);
}

// The recorder takes nothing meanwhile, so a send fails unless the kernel drops them.
static void flood(int count) {
    kill(getppid(), SIGSTOP);
    atexit(wake_recorder);
    while (count--) {
        struct wire_message message = {settings.token ^ 1UL << count % 64, now(), MESSAGE_NOTE, 0,
                                       "from a stranger"};
        send_message(message, sizeof message, 0, MSG_DONTWAIT);
    }
    exit(0);
}

FRAME static void unharmed(void) {
    keep(malloc(12345));
}

int main(int count, char **arguments) {
    CHECK(count == 3);
    read_settings();
    if (!strcmp(arguments[1], "flood"))
        flood(atoi(arguments[2]));
    bool is_single = !strcmp(arguments[1], "break");
    for (int child = 0; child < (is_single ? 1 : CHILDREN); child++) {
        seed = strtoull(arguments[2], NULL, 10) * CHILDREN + (uint64_t)child;
        if (fork())
            continue;
        if (is_single)
            break_one(arguments[2]);
        else if (!strcmp(arguments[1], "forge"))
            forge();
        else if (!strcmp(arguments[1], "module"))
            claim_module();
        else
            scribble();
        _exit(0);
    }
    for (int status; wait(&status) > 0;)
        CHECK(status == 0);
    unharmed();
}
