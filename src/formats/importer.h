// What every importer looks like, and the builder that it feeds. Each is one file here and one row
// in import.c. The result is an ordinary `struct trace`, so no query knows a foreign format.
//
// Building cannot fail, and copies all texts. Going past a limit is remembered: it ends the input,
// and fails the import whatever the importer returns. So does a file without one sample or span.
#pragma once

#include "formats/import.h"
#include "formats/input.h"

enum {
    IMPORT_DEEPEST_STACK = 1000000,
    IMPORT_MOST_STACKS = 100000000, // counting every prefix of one
    IMPORT_MOST_KINDS = 1000,
};

struct import;

struct importer {
    const char *name;        // "format" in `wick info --json`, such as "folded"
    const char *description; // for people, such as "folded stacks"
    // By input_head, whose last line may be cut. The table's order decides between two that agree.
    bool (*recognises)(struct slice head);
    // An error need not name the file: "cannot read FILE as DESCRIPTION: " is put before it.
    bool (*read)(struct import *import, struct input *input, struct error *error);
};

extern const struct importer bpftrace_importer, bpftrace_json_importer;
extern const struct importer dtrace_importer, perf_script_importer;
extern const struct importer folded_importer;
extern const struct importer pprof_importer;
extern const struct importer json_importer;

const struct import_options *import_options(const struct import *import);

// For an importer that learns only while reading which of several formats it has.
void import_set_format(struct import *import, const char *name, const char *description);

// The command line or title of what was profiled, if the file says.
void import_set_command(struct import *import, struct slice command);

// Finds or adds a kind, for --of. The first with a sample is the default, and a view of it names
// the others. Any name will do: one that means more in a recording, such as "alloc", gets a prefix
// that --of does not need. `unit` is count, bytes or nanoseconds.
uint32_t import_kind(struct import *import, struct slice name, enum quantity_unit unit);
const char *import_kind_name(const struct import *import, uint32_t kind);
void import_set_default_kind(struct import *import, uint32_t kind);

// Interns a text, such as a label. The empty one is 0.
trace_string import_string(struct import *import, struct slice text);

struct import_frame {
    struct slice function, file, module;
    uint32_t line;
    enum trace_frame_type type;
};

// Returns the one location for this frame.
uint32_t import_frame(struct import *import, const struct import_frame *frame);

// The same for a frame with only a name and a type, and faster.
uint32_t import_named_frame(struct import *import, struct slice name, enum trace_frame_type type);

// Returns the one stack for `location` called from `parent`; 0 is the empty stack. No view puts a
// process above an imported stack: a format whose stacks start with the name of a process or thread
// makes that their outermost frame, of type FRAME_PROCESS.
uint32_t import_stack(struct import *import, uint32_t parent, uint32_t location);

// Returns the one context of a thread, for --pid, --thread and `wick units`. Either number may be
// zero for unknown. A name that is not empty replaces the earlier one, so names may come late.
struct import_thread {
    uint32_t pid, tid;
    struct slice process_name, name;
};
uint32_t import_thread(struct import *import, const struct import_thread *thread);

// Returns the one context for a thread's work on the unit of this name in its process.
uint32_t import_unit(struct import *import, uint32_t thread_context, struct slice name);

// `digits` / 10^`decimals`, so {7} is seven. Counts keep up to QUANTITY_MOST_DECIMALS, by way of
// the kind's unit; bytes and nanoseconds are rounded to whole ones.
struct import_weight {
    uint64_t digits;
    unsigned decimals;
};

// "12", "0.25", "3.", ".5" or "1e-3". Fails on anything else, a sign included, and beyond 64 bits.
bool import_parse_weight(struct slice text, struct import_weight *weight);

// Fails if it is negative, not finite, or beyond 64 bits.
bool import_weight_of_double(double value, struct import_weight *weight);

struct import_sample {
    uint32_t kind, stack;
    uint32_t context;   // or 0 in a format without threads
    trace_string label; // shown as a last frame
    struct import_weight weight;
    uint64_t count; // of the samples that it stands for; 0 if the file does not say
    bool has_time;
    uint64_t time; // nanoseconds from any origin: the file's earliest time becomes zero
    bool is_base;  // of the profile to compare with, in a file that holds two
};

// Samples that differ only in weight and time are summed, unless the options keep their order.
void import_sample(struct import *import, const struct import_sample *sample);

// A span of the kind `wall`, with the stack of the spans around it and then itself, as frames of
// type FRAME_SCOPE. Spans of one thread must nest, and may come in any order.
void import_span(struct import *import, uint32_t context, uint32_t stack, uint64_t start,
                 uint64_t duration);

// A counter's new value.
void import_level(struct import *import, uint32_t context, struct slice name, uint64_t time,
                  uint64_t value);

// Counts a line that could not be read. Every view then says how many there were, and gives the
// numbers of the first few. `expected` is a literal such as "a stack and a weight".
void import_unreadable_line(struct import *import, uint64_t number, const char *expected);

// Anything else that the figures lack, as a sentence without a full stop, for every view to say.
// Count first and call it once: "3 events had no end, and last until the end of the file".
__attribute__((format(printf, 2, 3))) void import_note(struct import *import, const char *format,
                                                       ...);

// The same for what only the views of one kind lack. `kind` is its name in `wick info`.
__attribute__((format(printf, 3, 4))) void import_note_on(struct import *import, const char *kind,
                                                          const char *format, ...);
