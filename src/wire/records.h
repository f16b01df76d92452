// The records in the rings of wire.h. Each is a wire_record and then 64-bit words: first the fields
// listed with its type, then text (padded with NULs) or a stack.
//
// A stack is listed innermost first. In the event ring only its new frames are listed, and `small`
// says how many outer frames it shares with the ring's previous stack.
#pragma once

#include <stdint.h>

enum record_type {
    RECORD_WRAP, // only the type is valid: the next record is at the start of the ring

    // Parent's pid, hooks' start and end, last handle, pauses; arguments. small: whether forked
    RECORD_PROCESS,
    RECORD_EXIT,        // the process is running its exit handlers
    RECORD_THREAD,      // stack top if the agent samples it; its name. small: tid
    RECORD_THREAD_NAME, // the name
    RECORD_LOAD,        // file key, load bias
    RECORD_UNLOAD,      // file key, load bias
    RECORD_CODE_COPY,   // file key, start, size, offset: the program maps a file as code itself
    RECORD_ALIAS,       // start, size, original: see patch.h
    RECORD_SAMPLE,      // user and kernel nanoseconds; stack

    RECORD_ALLOCATE,     // address, requested, allocated, pattern or WIRE_PATTERN_COUNT; stack
    RECORD_FREE,         // address. small: whether the block may well be unknown
    RECORD_RESIZE_BEGIN, // address, which other threads may be given from now on
    RECORD_RESIZED,      // as RECORD_ALLOCATE; it replaces the block being resized
    RECORD_RESIZE_END,   // address. small: whether the block being resized is gone

    RECORD_MAP,          // address, length, mapping_use; stack
    RECORD_UNMAP,        // address, length
    RECORD_PROTECT,      // address, length, whether accessible; stack
    RECORD_DISCARD,      // address, length
    RECORD_REMAP_BEGIN,  // address, length, whether the old range stays
    RECORD_REMAPPED,     // address, length; stack
    RECORD_REMAP_FAILED, // no fields

    // The calls of wick.h. Strings are the numbers of names. Up to RECORD_FIRST_RUNTIME, `small`
    // may be WIRE_NO_STACK.
    RECORD_NAME,            // line; the text, a NUL, and a file. small: its number
    RECORD_THREAD_EXIT,     // no fields
    RECORD_TASK,            // task
    RECORD_PAUSE,           // whether it is a pause rather than a resume
    RECORD_UNIT_BEGIN,      // name
    RECORD_UNIT_TAG,        // key, value
    RECORD_UNIT_BACKING,    // bytes; stack
    RECORD_UNIT_END,        // zero
    RECORD_UNIT_HANDLE,     // a new handle for the thread's unit
    RECORD_UNIT_ENTER,      // handle
    RECORD_UNIT_LEAVE,      // zero
    RECORD_REGION_CREATE,   // region, category; stack
    RECORD_REGION_ALLOCATE, // region, requested, allocated; stack
    RECORD_REGION_BACKING,  // region, bytes; stack
    RECORD_REGION_DESTROY,  // region
    RECORD_REGION_MARK,     // region, mark
    RECORD_REGION_REWIND,   // region, mark
    RECORD_BLOCK_ALLOCATE,  // region, requested, allocated, address; stack
    RECORD_BLOCK_FREE,      // region, address
    RECORD_COUNTER,         // name, value
    RECORD_CODE,            // start, size, name or WIRE_NO_NAME to unload

    RECORD_FIRST_RUNTIME,
    RECORD_GC_BEGIN = RECORD_FIRST_RUNTIME, // kind; stack
    RECORD_GC_END,                          // bytes freed
    RECORD_SAFEPOINT,                       // nanoseconds; stack
    RECORD_DISPATCH,                        // signature, count, target; stack
    RECORD_CALLS,                           // signature, count; stack
    RECORD_CONVERT,                         // signature, count, whether implicit, bytes; stack
    RECORD_OBJECT_ALLOCATE,                 // address, requested, allocated, type; stack
    RECORD_OBJECT_FREE,                     // address

    // See agent/repeats.h and agent/tracked.h.
    RECORD_DISPATCH_PATTERN, // pattern, signature, target; stack
    RECORD_OBJECT_PATTERN,   // pattern, type or WIRE_NAME_TO_COME, requested, allocated; stack
    RECORD_OBJECT_TYPE,      // slot, the type that was to come; it counts one object
    RECORD_OBJECT_BLOCK,     // address of an object that RECORD_FREE ends. small: pattern
    RECORD_SWEEP_BEGIN,      // no fields
    RECORD_SWEEP,     // first object, where it moves to, how many; bits of the living. small: slot
    RECORD_SWEEP_END, // no fields

    // What describes a runtime's code.
    RECORD_CODE_SOURCES,   // the folder of the runtime's own sources
    RECORD_CODE_SYMBOL,    // a symbol of a coming object, NUL, its name
    RECORD_CODE_BYTES,     // offset in the object; its next bytes
    RECORD_CODE_OBJECT,    // size; the address of each section
    RECORD_CODE_NAMEABLE,  // an address in a module to ask about
    RECORD_CODE_ANSWER,    // the function asked about; its name, if any
    RECORD_CODE_LAST_CALL, // no fields: see wire_questions
    RECORD_CODE_FRAME,     // address, line, last; function, NUL, file

    // A compilation is a unit: RECORD_UNIT_TAG and RECORD_UNIT_END apply to it.
    RECORD_COMPILE_BEGIN, // name; stack
    RECORD_PHASE_BEGIN,   // name
    RECORD_PHASE_END,     // zero
    RECORD_GC_KIND,       // the kind that the open collection was
    RECORD_SOURCE,        // the wire_flag of one that is on

    // See code_sites.h.
    // site_type, counter. small: the number of frames. Then each frame's line, outermost first, and
    // texts that end in NULs: the label, the detail, and each frame's function and file.
    RECORD_SITE,
    RECORD_SITE_COUNTERS, // slot, block: where this thread's counters are

    // See agent/scripts/calls.h. Each has two fields.
    RECORD_SCRIPT_ENTER,   // place, wire_place_order. small: name
    RECORD_SCRIPT_LEAVE,   // place
    RECORD_SCRIPT_FIBER,   // fiber, whether it is new
    RECORD_SCRIPT_FORK,    // a number for the fork that comes next
    RECORD_SCRIPT_RESTART, // fiber; the fork that made this process, or zero after lost records

    // See copies.h.
    RECORD_COPIES, // file key, load bias, the address of the code
    RECORD_COPY,   // why it was not installed, unless it was. small: its number

    RECORD_TYPE_COUNT,

    // This is one word, with the number of a pattern above the type, and has no stamp.
    RECORD_REPEAT = 0x7ffb,

    // These are a wire_quick_record instead.
    RECORD_FIRST_QUICK = 0x7ffc,
    RECORD_QUICK_TIME = 0x7ffc,  // for the RECORD_REPEATs that follow
    RECORD_QUICK_BEGIN = 0x7ffd, // of a scope; the address is its name
    RECORD_QUICK_END = 0x7ffe,
    RECORD_QUICK_FREE = 0x7fff,
    RECORD_QUICK_ALLOCATE = 0x8000, // plus the number of a pattern
};

// A pattern is a stack and two sizes that the ring has carried before: an allocation gives it a
// number, in place of the pattern that had that number. So nearly every call of the allocator takes
// 16 bytes, which is what keeps the rings from pushing the program's own data out of the CPU's
// caches.
enum {
    WIRE_PATTERN_COUNT = 16384,
    WIRE_QUICK_ADDRESS_BITS = 48,
    // Added to the number of a new pattern whose stack passes through code that a JIT may replace.
    // The recorder keeps those frames to name them again, so their number is limited.
    WIRE_PATTERN_MAY_CHANGE = 2 * WIRE_PATTERN_COUNT,
    WIRE_MAX_CHANGING_FRAMES = 512,
};

// The patterns of RECORD_REPEAT.
enum {
    WIRE_REPEATS_OF_KIND = 8192,
    WIRE_FIRST_DISPATCH = 0,
    WIRE_FIRST_OBJECT = WIRE_REPEATS_OF_KIND,
    WIRE_REPEAT_COUNT = 2 * WIRE_REPEATS_OF_KIND,
};

enum {
    WIRE_NAME_COUNT = 4096,
    WIRE_NO_NAME = WIRE_NAME_COUNT,
    WIRE_NAME_TO_COME,
    WIRE_NO_STACK = 0x7fffffff,
    WIRE_PINNED_STACK = 0x7ffffffe, // that of the compilation which the thread is in
};

struct wire_quick_record {
    uint64_t type_and_address; // the type in the low 16 bits
    uint64_t stamp;
};

enum {
    WIRE_CODE_PIECE = 32 * 1024, // the most bytes in one RECORD_CODE_BYTES
    WIRE_MAX_CODE_OBJECT = 1 << 30,
    WIRE_MAX_CODE_SECTIONS = 8192,
};

// The `small` of RECORD_TASK. The last two let a runtime report only those switches that interrupt
// a compilation.
enum wire_task_change {
    WIRE_TASK_SWITCH,
    WIRE_TASK_SUSPEND, // the thread's open compilations belong to the task, which stops running
    WIRE_TASK_RESUME,  // they go on, inside whatever this thread has open
};

enum wire_place_order {
    PLACES_UNORDERED,
    PLACES_DESCEND, // a call's place is below its caller's, so any that is not above it has ended
};

enum mapping_use {
    MAPPING_OTHER,    // a file, a stack, or the allocator's
    MAPPING_RESERVED, // PROT_NONE
    MAPPING_USED,
};

struct wire_record {
    uint16_t type;
    uint16_t word_count; // after this header
    uint32_t small;
    uint64_t stamp;
    uint64_t words[];
};

// perf starts each thread with a whole period to go, so it never sees one that ends sooner. The
// agent samples a thread's first few periods, and the recorder drops that many of perf's samples.
enum {
    WIRE_YOUNG_PERIODS = 4
};

// Frames that are not addresses.
enum wire_frame {
    WIRE_FRAME_TRUNCATED = 1,
    WIRE_FRAME_STARTUP = 2,
};
