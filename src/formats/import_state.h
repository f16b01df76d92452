// What the files of the builder share. Importers see only importer.h.
#pragma once

#include "base/interner.h"
#include "formats/importer.h"

enum {
    IMPORT_NAMED_LINES = 5 // how many unreadable ones are given by number
};

// The events of one kind in one profile.
struct import_events {
    ARRAY(struct trace_event) rows;
    struct map row_numbers; // from 1, by origin and stack, while they are summed
    uint64_t total;
};

struct import_kind {
    enum quantity_unit unit;
    bool has_counts, is_rounded;
    struct import_events current, base;
};

// One without a file, line or module.
struct import_bare_frame {
    uint32_t location;
    enum trace_frame_type type;
};

struct import {
    struct trace *trace;
    struct input *input;
    const struct import_options *options;

    struct interner strings;
    ARRAY(struct import_bare_frame) bare_frames; // by name: the latest
    struct map locations, modules;               // by a hash of the frame; by path
    ARRAY(uint32_t) depths;                      // by stack
    struct map stacks;                           // by parent and location

    struct map processes, threads; // its unit, by pid; its context, by pid and tid
    struct map units;              // by process and name
    struct map unit_contexts, scope_contexts;

    ARRAY(struct import_kind) kinds;
    struct map kind_numbers; // by name
    struct map origins;      // numbers for pairs of a context and a label
    // Spares the commonest file a map. By stack: the first kind's row without a context or a label.
    ARRAY(uint32_t) plain_rows;
    uint32_t span_kind, level_kind;
    bool has_events, has_base, has_timed, has_untimed;
    uint64_t first_time, last_time;

    uint64_t unreadable_lines[IMPORT_NAMED_LINES];
    const char *expected; // in the first of them
};

// import_tables.c. The context of a scope, inside those of its callers.
uint32_t import_scope_context(struct import *import, uint32_t context, uint32_t stack);
void import_tables_start(struct import *import);
void import_tables_finish(struct import *import);

// import_events.c. The notes come before the tables are finished, and the rest after.
void import_events_note(struct import *import);
void import_events_finish(struct import *import);
