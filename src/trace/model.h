// The rows that a recording is made of; docs/format.md specifies how they are stored.
//
// Rows refer to each other by number. Row 0 of every table is all zeros and means "none", and
// string 0 is empty. Times are nanoseconds since the recording began. Numbers of the enumerations
// here are in files, so they never change.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t trace_string;

// A fact about the whole recording. Of two with the same name the later holds.
struct trace_property {
    trace_string name, text;
    uint64_t number;
};

#define PROPERTY_COMMAND "command"           // text
#define PROPERTY_WICK_VERSION "wick_version" // text
#define PROPERTY_KERNEL "kernel"             // text
#define PROPERTY_START_TIME "start_time"     // nanoseconds since 1970
#define PROPERTY_DELAY "delay_ns"            // nothing before this time was recorded
#define PROPERTY_CLOCK "clock"               // text, and its resolution in picoseconds
#define PROPERTY_FREQUENCY "frequency"       // CPU samples a second, as asked for
#define PROPERTY_EXIT_STATUS "exit_status"   // absent if the recording ended first
#define PROPERTY_ATTACHED "attached_pid"     // absent if wick started the program
#define PROPERTY_CPU_TIME "cpu_time_ns"      // by the kernel's count; may be absent

// A source of data that was on, with the way in which it was obtained.
struct trace_source {
    trace_string name, method;
};

enum trace_shape {
    SHAPE_EVENT = 0,
    SHAPE_SPAN = 1,
    SHAPE_LEVEL = 2, // each weight is the new value of a counter
};

struct trace_kind {
    trace_string name, unit; // the unit of weights: "nanoseconds", "bytes" or "count"
    uint32_t shape;
    // Only of an imported kind, and never in a file.
    uint8_t decimals;  // of its weights
    bool lacks_counts; // it has sums, and does not say of how many samples
};

#define KIND_CPU "cpu"
#define KIND_WALL "wall" // a span for each scope and unit, which takes its time from its parent
#define KIND_REGIONS "regions" // an event for each region created
#define KIND_COUNTER "counter" // levels, told apart by their labels
#define KIND_OFF_CPU "off-cpu"
#define KIND_DISK "disk"
#define KIND_NET "net"
#define KIND_OTHER_IO "other-io" // pipes, terminals and devices
#define KIND_FAULTS "faults"
#define KIND_CROSS_CALLS "cross-calls"
#define KIND_EVENT_PREFIX "event:"       // of the source "events"
#define KIND_PROBE_PREFIX "probe:"       // of the source "probes"
#define KIND_IMPORTED_PREFIX "imported:" // of another tool's kind, if its name is one of these
#define KIND_GC "gc"
#define KIND_SAFEPOINT "safepoint"
#define KIND_DISPATCH "dispatch"
#define KIND_CONVERT "convert"
#define KIND_COMPILE "compile"
#define KIND_CALLS "calls"
#define KIND_SURVIVED "survived"           // objects that outlived their first collection
#define KIND_DYNAMIC_SITES "dynamic-sites" // calls that were compiled as dynamic, run or not
#define KIND_RESIDENT "resident" // a level for each process: the backing of its own account

#define KIND_INSTRUCTIONS "instructions" // how often each ran; the stack is its location alone
#define KIND_JUMPS "jumps"               // how often each was taken; `amount` is the target
#define LABEL_ENTRY "entry"              // in `jumps`: a function's entries from outside

enum trace_account {
    ACCOUNT_PROCESS = 0, // heap, mmap and objects
    ACCOUNT_REGIONS = 1,
    ACCOUNT_COUNT
};

struct trace_category {
    trace_string name;
    uint32_t account;
};

enum trace_module_flag {
    MODULE_NO_SYMBOLS = 1, // no full symbol table: at most the exported functions have names
    MODULE_NO_LINES = 2,
    MODULE_UNREADABLE = 4, // gone, or replaced by another build, before its names were read
};

struct trace_module {
    uint32_t id;
    trace_string path, build_id;
    trace_string debug_package; // the distribution's package with its names, if they are missing
    uint32_t flags;
};

// A place in code, at an address as the module's ELF file has it. Callers are located inside their
// call instruction. Markers and scopes have no module.
struct trace_location {
    uint32_t module;
    uint64_t address;
};

enum trace_frame_type {
    FRAME_NATIVE = 0,
    FRAME_INLINED = 1,
    FRAME_KERNEL = 2,
    FRAME_JIT = 3,
    FRAME_SCOPE = 4,
    FRAME_MARKER = 5,  // not code: one of the names below
    FRAME_UNNAMED = 6, // native code without a symbol, called MODULE+0xSTART
    FRAME_PROCESS = 7, // not code: the process or thread at the root of an imported stack
};

#define MARKER_TRUNCATED "[truncated]"     // the root of a stack whose outer frames are missing
#define MARKER_KERNEL "[kernel]"           // kernel time without a kernel stack
#define MARKER_WICK "[wick]"               // the agent's own time
#define MARKER_STARTUP "[exec and link]"   // time before a program's first instruction
#define MARKER_NOT_SAMPLED "[not sampled]" // CPU time of a process that no sampler could reach
#define MARKER_COMPILER "[compiler]"       // a runtime's compiler, at work for the frames above
#define MARKER_UNKNOWN "[unknown]"         // code in no module

#define MODULE_LISTED_CODE "[generated]" // what perf maps and jitdumps list

// What a location is called. Its frames are adjacent: the function, then what was inlined into it.
struct trace_frame {
    uint32_t location;
    trace_string function, file;
    uint32_t line, type;
};

struct trace_source_file {
    trace_string path;
    uint64_t hash; // XXH3, 64 bits
};

// A node of the prefix tree of stacks. Its parent has a smaller number.
struct trace_stack {
    uint32_t parent, location;
};

// One program image: exec ends a process and starts another with the same pid.
struct trace_process {
    uint32_t id, pid;
    uint32_t parent;   // the process that forked or exec'd it, with a smaller number
    trace_string name; // the program's base name
};

struct trace_thread {
    uint32_t id, process, tid;
    trace_string name;
};

enum trace_unit_kind {
    UNIT_PROCESS = 0,
    UNIT_COMPILATION = 1,
};

enum trace_unit_state {
    UNIT_OPEN = 0, // the file was cut before the unit's end; `end` is not known
    UNIT_FINISHED = 1,
    UNIT_UNFINISHED = 2, // killed, or still running when the recording ended
};

// A unit's parent, which has a smaller number, contains its costs. So a process is the parent of
// its compilations, but not of the processes that it starts.
struct trace_unit {
    uint32_t id, kind, process, parent;
    trace_string name;
    uint32_t state;
    uint64_t start, end;
};

struct trace_tag {
    uint32_t unit;
    trace_string key, value;
};

// What a thread was working on. `scope` is a stack of scope frames.
struct trace_context {
    uint32_t thread, unit, scope;
    uint32_t parent; // the enclosing context, with a smaller number; none for a thread's own
};

// What blocks of memory have in common. Equal classes may appear under several numbers.
struct trace_class {
    uint32_t context, stack, category;
    trace_string label;
    uint64_t requested, allocated; // of one block; zero where each change gives its own amounts
};

enum trace_gap_type {
    GAP_NOTE = 0,           // only `text`: something was unavailable or cut short
    GAP_LOST = 1,           // events that the recorder never received
    GAP_TRUNCATED = 2,      // events whose stack starts at MARKER_TRUNCATED
    GAP_UNMATCHED_FREE = 3, // frees of blocks that were not seen being allocated
    GAP_MISSED_FREE = 4,    // blocks found to be gone only when their address was used again
    GAP_MISUSE = 5,         // calls of wick.h that made no sense, described by `text`
    GAP_SAMPLED = 6,        // a note that the source's figures are estimates
};

// Something that the recording lacks. Counts add up over rows.
struct trace_gap {
    uint32_t type;
    trace_string source; // the source that it touches, or none for all
    uint32_t process;    // or none for all
    trace_string text;
    uint64_t count;
};

struct trace_event {
    uint64_t time, duration; // a span's start and length
    uint32_t context, stack;
    uint64_t weight, count;
    trace_string label;
    trace_string detail; // a second text whose meaning depends on the kind
    uint64_t amount;     // likewise a second number
};

enum trace_measure {
    MEASURE_REQUESTED = 0,
    MEASURE_ALLOCATED = 1,
    MEASURE_BACKING = 2,
    MEASURE_COUNT
};

struct trace_amount {
    int64_t blocks;
    int64_t bytes[MEASURE_COUNT];
};

// Wraps rather than overflows.
static inline void trace_amount_add(struct trace_amount *total, const struct trace_amount *amount,
                                    int sign) {
    total->blocks = (int64_t)((uint64_t)total->blocks + (uint64_t)sign * (uint64_t)amount->blocks);
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++)
        total->bytes[measure] = (int64_t)((uint64_t)total->bytes[measure] +
                                          (uint64_t)sign * (uint64_t)amount->bytes[measure]);
}

// What one class holds at a checkpoint.
struct trace_holding {
    uint32_t class;
    struct trace_amount amount;
};

// The tables, in the order in which they are written: none refers to a later one.
enum trace_table {
    TABLE_STRINGS = 1,
    TABLE_PROPERTIES = 2,
    TABLE_SOURCES = 3,
    TABLE_KINDS = 4,
    TABLE_CATEGORIES = 5,
    TABLE_MODULES = 6,
    TABLE_LOCATIONS = 7,
    TABLE_FRAMES = 8,
    TABLE_SOURCE_FILES = 9,
    TABLE_STACKS = 10,
    TABLE_PROCESSES = 11,
    TABLE_THREADS = 12,
    TABLE_UNITS = 13,
    TABLE_TAGS = 14,
    TABLE_CONTEXTS = 15,
    TABLE_CLASSES = 16,
    TABLE_GAPS = 17,
    TABLE_LIMIT,

    // These are read block by block, when a query needs them.
    TABLE_EVENTS = 64,
    TABLE_MEMORY = 65,
    TABLE_CHECKPOINT = 66,
    TABLE_SOURCE_TEXT = 67,
    TABLE_FUNCTION_CODE = 68,
    TABLE_END = 127,
};
