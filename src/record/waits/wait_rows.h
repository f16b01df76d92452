// Writes waits to the file. Where they come by the thousand, short ones that are alike in all but
// their time, and whose lengths lie between the same powers of two, become one row.
#pragma once

#include "record/recording.h"
#include "record/waits/wait_paths.h"

// Where a thread waits, and for what.
struct wait_site {
    uint32_t stack;
    uint32_t cause; // see wait_paths.h; zero if the site is unknown
    bool is_truncated;
};

struct wait {
    uint64_t start, duration;
    uint32_t context;
    struct wait_site site;
    uint32_t waker_stack;
    trace_string waker_name;
};

// Starts zeroed, apart from the first two fields.
struct wait_rows {
    struct recording *recording;
    uint32_t kind;
    struct wait_paths paths;
    ARRAY(struct wait_sum {
        struct wait wait;
        uint64_t count;
    })
    sums;
    struct map by_hash; // positions from 1
    uint64_t interval;  // the number of the stretch of time that they end in
    size_t interval_waits;
    uint64_t truncated;
};

void wait_rows_add(struct wait_rows *rows, const struct wait *wait);

// Hands what it holds to the writer, unless the reasons are not known yet.
void wait_rows_write(struct wait_rows *rows);

// Writes the rest, and frees the memory.
void wait_rows_close(struct wait_rows *rows);
