// An open recording. Its tables are in memory and every reference in them has been checked, so
// callers may index freely. Events and memory changes stay in the file until a query decodes the
// blocks that it needs; `blocks` is the index for that. No row changes after opening.
#pragma once

#include "base/arena.h"
#include "base/bytes.h"
#include "base/error.h"
#include "trace/format.h"

struct trace_block {
    struct block_header header;
    size_t offset;                    // of the header
    const struct trace_event *events; // in place of a payload, where there is no file
};

// The frames of one location, outermost first. There is at least one.
struct trace_frame_range {
    uint32_t first, count;
};

// The start of what a higher layer has worked out from a trace, and keeps until it is closed.
struct trace_attachment {
    void (*release)(struct trace_attachment *attachment);
};

// What only another tool's file has. All zero in a recording.
struct trace_import {
    const char *format, *description; // "folded" and "folded stacks"
    uint32_t default_kind;
    bool has_times; // else events are at time zero, in the file's order
    bool is_summed; // a kind has one sample for each context, stack and label, at time zero
    uint64_t unreadable_lines;
    // The profile to compare with, if the file holds two. It shares this trace's tables, and is
    // closed with it.
    struct trace *base;
};

struct trace {
    char *name;
    uint32_t version;
    bool complete;     // the recorder finished it
    char *damage;      // when salvaged, what ended the readable part; else NULL
    uint64_t end_time; // of the recording, or of the last data in a file that was cut off
    const uint8_t *data;
    size_t size;

    ARRAY(struct trace_block) blocks;
    ARRAY(const char *) strings;
    ARRAY(struct trace_property) properties;
    ARRAY(struct trace_source) sources;
    ARRAY(struct trace_kind) kinds;
    ARRAY(struct trace_category) categories;
    ARRAY(struct trace_module) modules;
    ARRAY(struct trace_location) locations;
    ARRAY(struct trace_frame) frames;
    ARRAY(struct trace_source_file) source_files;
    ARRAY(struct trace_stack) stacks;
    ARRAY(struct trace_process) processes;
    ARRAY(struct trace_thread) threads;
    ARRAY(struct trace_unit) units; // an open unit's end is end_time
    ARRAY(struct trace_tag) tags;
    ARRAY(struct trace_context) contexts;
    ARRAY(struct trace_class) classes;
    ARRAY(struct trace_gap) gaps;
    struct trace_frame_range *frames_of; // by location

    struct trace_import import;

    ARRAY(struct trace_event *) event_arrays; // what blocks without a file point into
    struct arena text;
    struct trace_attachment *_Atomic attachment;
};

// By the first bytes of a file, however few.
bool trace_is_recording(const void *start, size_t size);

// Opens a regular file. A file that was cut off opens, and is not `complete`.
// A damaged one is an error, unless `salvage` asks for what lies before the damage.
struct trace *trace_open(const char *path, bool salvage, struct error *error);
struct trace *trace_open_descriptor(int descriptor, const char *name, bool salvage,
                                    struct error *error);
void trace_close(struct trace *trace);

// Takes ownership. A trace has one attachment, so a second is released at once.
void trace_attach(const struct trace *trace, struct trace_attachment *attachment);

static inline const char *trace_text(const struct trace *trace, trace_string string) {
    return trace->strings.items[string];
}

static inline bool trace_is_imported(const struct trace *trace) {
    return trace->import.format;
}

static inline bool trace_has_times(const struct trace *trace) {
    return !trace_is_imported(trace) || trace->import.has_times;
}

// NULL, or `otherwise`, if the recording does not have it.
const struct trace_property *trace_find_property(const struct trace *trace, const char *name);
const char *trace_property_text(const struct trace *trace, const char *name, const char *otherwise);

// A row of `kinds`, or zero.
uint32_t trace_find_kind(const struct trace *trace, const char *name);

// What a block holds, in a word: its table's name, or the kind of its events.
const char *trace_block_name(const struct trace *trace, const struct trace_block *block);

// Decompresses a block into `payload`, which the caller owns and may reuse.
bool trace_block_payload(const struct trace *trace, const struct trace_block *block,
                         byte_array *payload, struct error *error);

// Decodes a block of TABLE_EVENTS or TABLE_CHECKPOINT into header.rows rows, which the caller
// frees.
void *trace_block_rows(const struct trace *trace, const struct trace_block *block,
                       struct error *error);

// Says that a block's checksum is right but its content is not. Returns false.
bool trace_block_malformed(const struct trace *trace, const struct trace_block *block,
                           struct error *error);
