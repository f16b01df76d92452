// What two runs say about how their programs are related. Private to this layer.
#pragma once

#include "base/interner.h"
#include "query/comparison/noise.h"
#include "trace/reader.h"

struct builds {
    // If each side ran exactly one program that the other did not, those are one; else both NULL.
    const char *renamed[SIDE_COUNT];
    struct interner same_modules; // base names of those with one build id on both sides
    struct interner files;        // the paths of both sides' frames
    uint32_t *partners;           // by file: what the current side calls a file of the base's
    bool *may_be_edited;          // by file of the current side: whether its lines may have moved
    bool has_files[SIDE_COUNT];
};

struct builds builds_make(const struct trace *base, const struct trace *current);
void builds_clear(struct builds *builds);

// A number that one file has on both sides, wherever it was built. Zero for "".
uint32_t builds_file(const struct builds *builds, enum side side, const char *path);

// Whether the name is an offset in a module that was not rebuilt.
bool builds_keep_address(const struct builds *builds, const char *name);

// A copy of a base's name of a program, of an offset in it or of its command line, with the
// program's current name.
char *builds_rename(const struct builds *builds, const char *name, bool is_command);

bool trace_has_source_files(const struct trace *trace);
