// The framing of a .wick file, as docs/format.md specifies it. Private to this layer.
#pragma once

#include "trace/model.h"

#define FORMAT_MAGIC "\x89WICK\r\n\x1a"

enum {
    FORMAT_VERSION = 1,
    FORMAT_MAX_PAYLOAD = 1 << 30,
    FORMAT_MAX_ROWS = 1 << 26, // in one block
    // Decoded, a file may be this large, and larger by so much for each of its own bytes.
    FORMAT_FREE_EXPANSION = 512 << 20,
    FORMAT_MAX_EXPANSION = 1000,
};

struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t reserved;
};

enum block_flag {
    BLOCK_REQUIRED = 1, // a reader that does not know the table must refuse the file
};

struct block_header {
    uint16_t table, flags;
    uint32_t kind; // of the events in it
    uint32_t rows;
    uint32_t stored_size, size;
    union {
        uint32_t first_class;  // memory: the class that a "new class" change stands for first
        trace_string path;     // source text: whose it is
        trace_string function; // machine code: its name
    };
    uint64_t first_time, last_time;
    uint64_t maximum[ACCOUNT_COUNT][MEASURE_COUNT]; // memory: the highest totals inside it
    uint64_t payload_checksum;
    uint64_t header_checksum; // of all that is above
};

_Static_assert(sizeof(struct block_header) == 104, "the header has no padding");

// A memory block is a run of varints. From CHANGE_FIRST_CLASS on, a code is one block of a class:
// CHANGE_FIRST_CLASS + 2 * class for a gain, and one more for a loss.
enum change_code {
    CHANGE_TIME = 0,      // then nanoseconds to advance
    CHANGE_NEW_CLASS = 1, // one block gained by the class after the highest so far
    CHANGE_AMOUNT = 2,    // then the class, and signed blocks, requested, allocated and backing
    CHANGE_ABANDON = 3,   // the same, for what a process still held when it ended
    CHANGE_FIRST_CLASS = 8,
};
