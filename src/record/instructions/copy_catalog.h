// The functions that --instructions chose, each with its counting copy. A module's copies are made
// when the first process loads it, and serve all processes.
#pragma once

#include "record/agent/function_choice.h"
#include "record/recording.h"
#include "relocate/counting_copy.h"

// What keeps counts from being exact: see copy_counts.
struct count_flaws {
    uint64_t unfinished, unpaired, escaped;
};

struct counted_function {
    char *name;
    struct module *module;
    uint64_t address, size;
    struct counting_copy copy;
    uint64_t counters_end; // the next function's first counter
    bool is_installed;     // in any process
    struct count_flaws flaws;
};

struct module_copies {
    struct module *module;
    bool has_match;
    struct function_choice answer; // as wire/copies.h describes it
};

struct copy_catalog {
    struct recording *recording;
    ARRAY(struct counted_function) functions; // by number, and so by their first counter
    ARRAY(struct module_copies *) modules;    // all that were asked about
    struct map by_module;
    bool *has_matched; // by rule
    uint32_t counter_count;
    struct interner notes;
    uint32_t instructions_kind, jumps_kind;
    bool has_begun; // --delay is over
};

// Also writes the rows of the source and its kinds.
struct copy_catalog *copy_catalog_create(struct recording *recording);
void copy_catalog_destroy(struct copy_catalog *catalog);

// The answer to MESSAGE_COPIES. It lasts as long as the catalog. While it is being made, the agent
// at `socket` is told to keep waiting.
const struct function_choice *copy_catalog_answer(struct copy_catalog *catalog,
                                                  struct module *module, int socket);

// NULL if no answer with any copy has been made for the module.
const struct wire_copies *copy_catalog_list(const struct copy_catalog *catalog,
                                            const struct module *module);

// Adds "NAME: TEXT" to the file, once. Unlike the recording's own notes, none is left out.
__attribute__((format(printf, 3, 4))) void
copy_catalog_note(struct copy_catalog *catalog, const char *name, const char *format, ...);
