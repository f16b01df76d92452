// The steps of annotation_make, in their order.
#pragma once

#include "query/annotation.h"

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
bool annotation_add_counts(struct annotation *annotation, const struct selection *selection,
                           indirect_jumps *jumps, struct error *error);
bool annotation_add_profile(struct annotation *annotation, const struct selection *selection,
                            const struct query *query, struct error *error);

// Makes the blocks and edges.
void annotation_connect(struct annotation *annotation, const indirect_jumps *jumps);

// The function that a note on the source `instructions` is about, which the caller frees, or NULL.
char *annotation_note_subject(const char *note);
