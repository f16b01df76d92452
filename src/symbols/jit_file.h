// Follows a perf map or a jitdump while its runtime adds to it. Its content is not trusted.
#pragma once

#include "symbols/jit_code.h"
#include "wire/wire.h"

// Relates a file's times to the recording's.
struct jit_clock {
    uint64_t monotonic_origin, tsc_origin;
    double nanoseconds_per_tick; // zero if that is not known
    uint64_t now;
};

struct jit_file {
    int descriptor;
    enum wire_jit_format format;
    uint64_t device, inode;
    uint64_t offset;    // of what is to be read next
    uint64_t read_time; // of the previous reading
    bool has_tsc_times;
    struct jit_function coming; // has the parts so far of the next one
    uint64_t coming_address;    // that its lines are for

    const char *fault; // why the rest cannot be read, as a clause
    uint64_t bad_entries;
    bool has_guessed_times; // of code that replaced other code
};

// Adds the whole entries that are new.
void jit_file_read(struct jit_file *file, struct jit_code *code, const struct jit_clock *clock);

// For the two formats. Each gets the bytes from file->offset on, with a NUL after them, and returns
// how far to move on, which may be past them but not past `file_size`.
struct jit_reading {
    struct jit_file *file;
    struct jit_code *code;
    const struct jit_clock *clock;
    const char *bytes;
    size_t size;
    uint64_t file_size;
};

uint64_t perf_map_read(const struct jit_reading *reading);
uint64_t jitdump_read(const struct jit_reading *reading);

// For an entry that has no time: any time if nothing was there, else between two readings.
uint64_t jit_reading_guess_time(const struct jit_reading *reading, uint64_t start, uint64_t size);
