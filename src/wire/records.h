// The records in the rings of wire.h. Each is a wire_record and then 64-bit words: first the fields
// listed with its type, then text (padded with NULs) or a stack.
//
// A stack is listed innermost first. In the event ring only its new frames are listed, and `small`
// says how many outer frames it shares with the ring's previous stack.
#pragma once

#include <stdint.h>

enum record_type {
    RECORD_WRAP, // only the type is valid: the next record is at the start of the ring

    RECORD_PROCESS,     // parent's pid, hooks' start and end; arguments. small: whether forked
    RECORD_EXIT,        // the process is running its exit handlers
    RECORD_THREAD,      // stack top if the agent samples it; its name. small: tid
    RECORD_THREAD_NAME, // the name
    RECORD_LOAD,        // file key, load bias
    RECORD_UNLOAD,      // file key, load bias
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

    RECORD_TYPE_COUNT,

    // These are a wire_quick_record instead.
    RECORD_QUICK_FREE = 0x7fff,
    RECORD_QUICK_ALLOCATE = 0x8000, // plus the number of a pattern
};

// A pattern is a stack and two sizes that the ring has carried before: an allocation gives it a
// number, in place of the pattern that had that number. So nearly every call of the allocator takes
// 16 bytes, which is what keeps the rings from pushing the program's own data out of the CPU's
// caches.
enum {
    WIRE_PATTERN_COUNT = 8192,
    WIRE_QUICK_ADDRESS_BITS = 48,
};

struct wire_quick_record {
    uint64_t type_and_address; // the type in the low 16 bits
    uint64_t stamp;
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

// Frames that are not addresses.
enum wire_frame {
    WIRE_FRAME_TRUNCATED = 1,
    WIRE_FRAME_STARTUP = 2,
};
