// The jitdump format, as perf's jitdump-specification.txt gives it, with two records of wick's own
// that its agent writes for a JVM. Records need not be aligned in the file.
#pragma once

#include <stdint.h>

enum {
    JITDUMP_MAGIC = 0x4a695444,
    JITDUMP_VERSION = 1,
    JITDUMP_HAS_TSC_TIMES = 1, // a flag; otherwise times are CLOCK_MONOTONIC
    JITDUMP_MAX_RECORD = 64 << 20,
};

struct jitdump_header {
    uint32_t magic, version, size, machine, padding, pid;
    uint64_t time, flags;
};

// Lines, unwind data and inlining come before the load that they are about.
enum jitdump_type {
    JITDUMP_LOAD,
    JITDUMP_MOVE,
    JITDUMP_LINES,
    JITDUMP_CLOSE,
    JITDUMP_UNWIND,
    // A 32-bit count of functions, then the name and file of each, ended by NULs. Then, in 32-bit
    // words and for each stretch of code: the offset of its end, a count of frames, and each
    // frame's function and line, outermost first.
    JITDUMP_INLINING = 0x77690001,
    JITDUMP_UNLOAD, // the code's address
};

struct jitdump_record {
    uint32_t type, size; // the size includes this
    uint64_t time;
};

// The name follows, and after its NUL the machine code.
struct jitdump_load {
    uint32_t pid, tid;
    uint64_t mapped_at, address, size, index;
};

struct jitdump_move {
    uint32_t pid, tid;
    uint64_t mapped_at, old_address, address, size, index;
};

// Each line is a 64-bit address, a 32-bit line and discriminator, and a file ended by a NUL.
struct jitdump_lines {
    uint64_t address, count;
};

// .eh_frame follows, and then .eh_frame_hdr.
struct jitdump_unwind {
    uint64_t size, header_size, mapped_size;
};

// The table's relative addresses take it to lie right after the code.
static inline uint64_t jitdump_table_address(uint64_t code_start, uint64_t code_size) {
    return code_start + (code_size + 7) / 8 * 8;
}
