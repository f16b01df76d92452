// What the importers of JSON share. One document is read once, and which format it has shows only
// in its members, which may come in any order; json_import.c hands each to the part that knows it.
#pragma once

#include "base/array.h"
#include "formats/importer.h"
#include "formats/json/json_reader.h"

#include <math.h>

#define MICROSECOND 1000.0L
#define SECOND 1e9L

// Nanoseconds, as the builder wants them: times may be negative in a file, so zero is moved up.
// Fails on NAN and beyond 146 years.
static inline bool json_time(long double nanoseconds, uint64_t *time) {
    const int64_t origin = INT64_C(1) << 62;
    if (!(fabsl(nanoseconds) < origin))
        return false;
    *time = (uint64_t)origin + (uint64_t)llrintl(nanoseconds);
    return true;
}

// Fails unless it is a whole number that fits.
static inline bool json_index(long double number, uint32_t *index) {
    if (!(number >= 0 && number < UINT32_MAX))
        return false;
    *index = (uint32_t)number;
    return *index == number;
}

// Where stacks go: a thread, and the stack of its root frame or zero.
struct json_place {
    uint32_t context, root;
};

static inline uint32_t json_root(struct import *import, const char *name) {
    return *name
               ? import_stack(import, 0, import_named_frame(import, slice_of(name), FRAME_PROCESS))
               : 0;
}
