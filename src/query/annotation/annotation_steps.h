// The steps of annotation_make, in their order.
#pragma once

#include "query/annotation/annotation.h"
#include "query/annotation/instruction_sums.h"

// What the annotations of one query have in common. The first to need a part reads it, since a
// glob can stand for thousands of functions.
struct annotation_reading {
    const struct selection *selection;
    const struct query *query;
    enum assembly_syntax syntax;

    bool has_sums, has_profile, has_notes;
    instruction_sums sums;
    struct profile profile;
    struct caveats profile_caveats, all_notes;
    struct interner subjects; // the functions that have notes
    ARRAY(text_array) notes;  // by subject; the first are about all that were counted
};

// As annotation_make. After a failure to read, the reading is fit only to be cleared.
bool annotation_read(struct annotation *annotation, struct annotation_reading *reading,
                     uint32_t number, struct error *error);
void annotation_reading_clear(struct annotation_reading *reading);

// One row of the kind `jumps`, for an indirect jump.
struct indirect_jump {
    uint32_t instruction;
    uint64_t target, count;
};

typedef ARRAY(struct indirect_jump) indirect_jumps;

// A number is the index of a function's block, or else the count of blocks plus a location in a
// function that is to be read from its binary. Fills the empty `code`.
bool annotation_read_code(const struct trace *trace, uint32_t number, struct function_code *code,
                          struct error *error);

bool annotation_asks_counts(const struct query *query);

// Counters belong to threads, so a compilation has none of its own.
bool annotation_can_count(const struct selection *selection);

// Makes the instructions from `annotation->code`.
void annotation_disassemble(struct annotation *annotation, enum assembly_syntax syntax);

// Each gives the instructions their figures. `jumps` come by instruction, then by target, and the
// caller frees their items.
bool annotation_add_counts(struct annotation *annotation, struct annotation_reading *reading,
                           indirect_jumps *jumps, struct error *error);
bool annotation_add_profile(struct annotation *annotation, struct annotation_reading *reading,
                            struct error *error);

// Makes the blocks and edges.
void annotation_connect(struct annotation *annotation, const indirect_jumps *jumps);

// The function that a note on the source `instructions` is about, which the caller frees, or NULL.
char *annotation_note_subject(const char *note);
