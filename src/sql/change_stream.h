// Memory changes one by one, for a scan that SQLite may leave at any row. A malformed block ends
// the stream and fails the scan.
#pragma once

#include "sql/scan.h"
#include "trace/change_reader.h"

struct change {
    uint32_t class;
    struct trace_amount amount;
    bool is_abandoned;
};

// The selected changes from `from` to `latest` of the bounds. It starts zeroed but for `from`,
// and its owner frees the payload.
struct change_stream {
    uint64_t from;
    size_t next_block;
    const struct trace_block *block;
    byte_array payload;
    struct change_reader reader;
    bool has_change; // which has been read, and not yet taken
    struct change change;
};

// Whether there is a further change. Its time is the reader's.
bool change_stream_peek(struct sql_scan *scan, struct change_stream *stream);

// The next change, unless it is later than `time`.
const struct change *change_stream_take(struct sql_scan *scan, struct change_stream *stream,
                                        uint64_t time);
