// `--compat flamegraph`: the names that FlameGraph's stackcollapse scripts give, quirks included,
// so that results can be compared with theirs and with files that they wrote.
#pragma once

#include "base/bytes.h"
#include "formats/tracers/printed_frame.h"

enum compat_flag {
    COMPAT_FLAMEGRAPH = 1,
    COMPAT_PID = 2,
    COMPAT_TID = 4,
    COMPAT_KERNEL = 8,
    COMPAT_JIT = 16,
    COMPAT_ADDRESSES = 32,
    COMPAT_STRIP_HEX = 64,
};

// Such as "flamegraph,pid,kernel".
bool compat_parse(const char *text, unsigned *flags);

// As `difffolded.pl -s`: each hexadecimal number becomes "0x...". The result lies in `buffer`.
struct slice compat_strip_hex(struct slice text, byte_array *buffer);

// Frames from the outermost inward. Under these rules a line may become several, or none.
typedef ARRAY(uint32_t) location_array;

// What stackcollapse-perf.pl makes of a header.
struct compat_header {
    struct slice name, pid, tid; // `pid` is "?" if only one number is printed
    struct slice event;          // empty if the script does not see it
    uint64_t period;             // likewise zero
};

// Fails on a line that the script would not take for a header.
bool compat_parse_header(struct slice line, struct compat_header *header);

// Each appends to `locations`.
void compat_perf_root(struct import *import, const struct compat_header *header,
                      location_array *locations);
// `source` gives the frames their file, line, module and type.
void compat_perf_frame(struct import *import, const struct printed_frame *frame,
                       const struct import_frame *source, bool is_java, location_array *locations);
void compat_dtrace_frame(struct import *import, const struct import_frame *frame,
                         location_array *locations);
