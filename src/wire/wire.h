// What the agent and the recorder say to each other. Both come from one build, so nothing here is
// versioned. The recorder may be root and the target is not, so the recorder trusts none of it.
//
// Each process makes a sealed memory file and sends it to the recorder's datagram socket, then
// keeps no descriptor open. The file is a wire_header followed by slots. A slot belongs to one
// thread at a time, and is a wire_slot followed by two rings: one for what the thread does, and one
// for its signal handler, which may interrupt a write to the first.
//
// Order across threads rests on one rule: a record is published before anything that depends on it
// can happen. A free is published before the real call, an allocation before it returns. So once
// the recorder has read the clock, whatever an earlier-stamped record depends on is already
// visible, and a record that arrives late depends on nothing that it has merged. No thread, however
// idle or dead, can hold the merge back.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

// The sources come first, and have the same bits in the recorder.
enum wire_flag {
    WIRE_CPU = 1,
    WIRE_HEAP = 2,
    WIRE_SCOPES = 4,
    WIRE_GC = 8,
    WIRE_DISPATCH = 16,
    WIRE_OBJECTS = 32,
    WIRE_COMPILE = 64,
    WIRE_CALLS = 128,
    WIRE_INSTRUCTIONS = 1 << 14,
    WIRE_ANY = 0xffff,
    WIRE_PERF = 1 << 16,         // perf samples user code, except on deep stacks
    WIRE_PERF_KERNEL = 1 << 17,  // and the kernel
    WIRE_TSC = 1 << 18,          // stamps are rdtsc, not CLOCK_MONOTONIC
    WIRE_FUNCTIONS = 1 << 19,    // some are to be patched: see functions.h
    WIRE_INTERNALS = 1 << 20,    // stacks go on into a runtime's compiler
    WIRE_KEEP_OPTIONS = 1 << 24, // no runtime gets options from wick
};

// Tick-based CPU time of one thread, in nanoseconds.
struct wire_cpu_time {
    uint64_t user, kernel;
};

// Reaches the agent through the environment.
struct wire_settings {
    uint64_t socket_name;
    uint64_t token; // the socket's name is public; this is not
    // Anyone can take the name once the recorder has gone, and so learn the token. Only the
    // recorder sends this one.
    uint64_t reply_token;
    uint64_t first_stamp;
    uint64_t period_ns;
    uint32_t flags;
    uint32_t perf_stack_size;
    uint64_t exec_pid;
    struct wire_cpu_time exec_time; // what that process had used when it called exec
};

// perf copies only so much of a stack. The agent samples the time spent deeper than that, or on
// another stack, and the recorder drops perf's samples of it. Both decide by this.
static inline bool wire_is_deep(uint64_t stack_top, uint64_t stack_pointer, uint32_t copied) {
    return stack_top - stack_pointer > copied;
}

// The socket's address is abstract, so there is no path to clean up or to be tricked by.
static inline socklen_t wire_socket_address(uint64_t name, struct sockaddr_un *address) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX, .sun_path = "\0wick-"};
    size_t length = 6;
    for (int shift = 60; shift >= 0; shift -= 4)
        address->sun_path[length++] = "0123456789abcdef"[name >> shift & 15];
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
}

enum wire_message_type {
    MESSAGE_HELLO,      // with the memory file
    MESSAGE_FILES,      // with modules, sent open because they may be deleted or out of reach
    MESSAGE_NOTE,       // `detail` is the wire_flag of the source that the text is about
    MESSAGE_UNFOLLOWED, // the sender is about to exec the text; `detail` is its program_kind
    MESSAGE_FUNCTIONS,  // with a socket for the answer: see functions.h
    MESSAGE_PROBES,     // the same, for an interpreter's probes
    MESSAGE_REFUSED,    // the text is a function that cannot be patched, and why
    MESSAGE_WAKE,       // the sender is waiting for its records to be played
    MESSAGE_OPTIONS,    // the text is a runtime, and the options that it was given
    MESSAGE_JIT_FILE,   // with a file that lists generated code; `detail` is its wire_jit_format
    MESSAGE_COPIES,     // with a socket for the answer: see copies.h
    MESSAGE_TYPE_COUNT
};

enum wire_jit_format {
    WIRE_PERF_MAP,
    WIRE_JITDUMP,
    WIRE_JIT_FORMAT_COUNT
};

enum {
    WIRE_MAX_DESCRIPTORS = 32,
    WIRE_MAX_TEXT = 512,
    WIRE_PATIENCE_SECONDS = 5, // after which the sender of a message goes on without it
};

struct wire_message {
    uint64_t token, stamp;
    uint32_t type, detail;
    char text[WIRE_MAX_TEXT];
};

// Names one version of one file. Zero stands for the vDSO.
static inline uint64_t wire_file_key(const struct stat *status) {
    uint64_t parts[] = {status->st_dev, status->st_ino, (uint64_t)status->st_size,
                        (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    uint64_t key = 0;
    for (size_t part = 0; part < sizeof parts / sizeof *parts; part++) {
        key = (key ^ parts[part]) * 0x9e3779b97f4a7c15U;
        key ^= key >> 32;
    }
    return key | 1;
}

enum {
    WIRE_PAGE = 4096,
    WIRE_MAX_SLOTS = 32768,
    WIRE_MAX_FRAMES = 16000,
    WIRE_MAX_COMMAND = 32 * 1024,
    WIRE_SAMPLE_RING_SIZE = 256 * 1024,
    // A few threads get a ring for 20 ms of the fastest allocation. More than a few cannot all run
    // that fast for one recorder, and a thousand large rings would take gigabytes.
    WIRE_LARGE_SLOTS = 16,
    WIRE_LARGE_RING_SIZE = 4 * 1024 * 1024,
    WIRE_SMALL_RING_SIZE = 256 * 1024,
};

enum {
    WIRE_QUESTION_COUNT = 256
};

// The functions that the recorder wants named, as a ring. Each gets a RECORD_CODE_ANSWER. Before it
// exits the agent writes a RECORD_CODE_LAST_CALL, and waits for the recorder to get that far.
struct wire_questions {
    _Alignas(128) _Atomic uint32_t asked, last_calls, has_more; // set by the recorder
    _Atomic uint32_t taken;                                     // set by the agent
    uint64_t functions[WIRE_QUESTION_COUNT];
};

struct wire_header {
    _Atomic uint32_t slot_count;
    _Atomic uint32_t is_stopped;        // set by the recorder
    _Atomic uint32_t is_recorder_stuck; // set when a message times out; the recorder clears it
    _Atomic uint64_t farewell;          // the reply token, once the recorder gives up its socket
    _Atomic uint64_t lost_records;
    _Atomic uint64_t lost_messages; // of this process, or of a child that has no header yet
    _Atomic uint64_t waited_ns;     // by all its threads, for room in a ring
    struct wire_questions questions;
};

// Positions count bytes from the beginning and never wrap. They lie on separate cache lines.
struct wire_ring {
    _Alignas(128) _Atomic uint64_t head; // moved by the agent
    _Alignas(128) _Atomic uint64_t tail; // moved by the recorder
};

struct wire_slot {
    struct wire_ring events, samples;
};

static inline size_t wire_event_ring_size(size_t slot) {
    return slot < WIRE_LARGE_SLOTS ? WIRE_LARGE_RING_SIZE : WIRE_SMALL_RING_SIZE;
}

static inline size_t wire_slot_size(size_t slot) {
    return WIRE_PAGE + WIRE_SAMPLE_RING_SIZE + wire_event_ring_size(slot);
}

static inline size_t wire_slot_offset(size_t slot) {
    size_t large = slot < WIRE_LARGE_SLOTS ? slot : WIRE_LARGE_SLOTS;
    return WIRE_PAGE + large * wire_slot_size(0) +
           (slot - large) * wire_slot_size(WIRE_LARGE_SLOTS);
}

static inline char *wire_sample_data(struct wire_slot *slot) {
    return (char *)slot + WIRE_PAGE;
}

static inline char *wire_event_data(struct wire_slot *slot) {
    return wire_sample_data(slot) + WIRE_SAMPLE_RING_SIZE;
}
