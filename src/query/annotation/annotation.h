// One function's machine code with what a recording knows of each instruction: exact counts if it
// was counted, else its part of a profile. The instructions form blocks, joined by edges.
#pragma once

#include "query/caveats.h"
#include "trace/function_code.h"

#define ANNOTATION_NONE UINT32_MAX // in place of an index

// Where control goes after an instruction.
enum instruction_flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, // a conditional jump
    FLOW_JUMP,
    FLOW_INDIRECT_JUMP,
    FLOW_RETURN,
    FLOW_STOP, // a trap, or bytes that are no instruction
};

struct annotated_instruction {
    uint64_t address; // as the module's ELF file has it
    int64_t offset;   // from the entry; a .cold part may lie before it
    uint8_t length;
    const uint8_t *bytes;
    const char *text;
    enum instruction_flow flow;
    uint64_t target;    // of a direct jump or call; else zero
    bool never_returns; // a call of abort, __cxa_throw or the like
    bool is_frame_work; // it saves or restores a register, or moves the stack pointer
    bool is_padding;    // a no-op or trap that nothing leads to

    const char *file;    // of the innermost frame; "" if unknown
    uint32_t line;       // likewise, or zero
    const char *inlined; // the innermost function inlined here, or NULL
    // The place in the function's own source: the same as above unless the code is inlined.
    const char *own_file;
    uint32_t own_line;
    uint32_t place; // in `code.places`, for the whole chain of inlined calls

    uint32_t block;
    uint64_t count; // if counted: how often it ran
    uint64_t taken; // and how often it jumped
    // If not: the profile's weight and count where this is the innermost instruction of the stack,
    // and its weight in what the instruction called.
    uint64_t value, samples, callee_value;
};

// A run of instructions that is entered only at its first. Calls do not end one, so its last
// instruction has a lower count than its first if a callee threw or never returned.
struct annotated_block {
    uint32_t first, length;          // in `instructions`
    uint32_t first_edge, edge_count; // those that leave it
    uint64_t count;                  // of its first instruction
    uint64_t value, callee_value;    // summed over its instructions
};

enum edge_type {
    EDGE_FALL,     // on to the next instruction, past a branch that is not taken or none
    EDGE_TAKEN,    // a direct jump, conditional or not
    EDGE_INDIRECT, // one target of an indirect jump; known only if counted
    EDGE_RETURN,
};

struct annotated_edge {
    uint32_t from, to; // blocks; `to` is ANNOTATION_NONE if the edge leaves the function
    enum edge_type type;
    uint64_t address; // of the target; zero for a return, or if it is unknown or in another module
    uint64_t count;   // if counted
};

struct annotation {
    const char *function, *module; // the module's path
    uint32_t number;               // as annotation_find gives it
    uint64_t address;              // of the entry
    bool is_counted;               // every `count` is exact; else all are zero

    ARRAY(struct annotated_instruction) instructions; // the entry's part first, each by address
    ARRAY(struct annotated_block) blocks;             // in the same order; the entry's is the first
    ARRAY(struct annotated_edge) edges;               // by `from`, with EDGE_FALL last

    uint64_t calls;    // if counted: entries from outside
    uint64_t executed; // if counted: the sum of the instructions' counts

    const char *kind;    // of the figures: "instructions" if counted
    const char *counted; // what `samples` counts, as a plural
    enum quantity_unit unit;
    uint64_t value, samples, callee_value; // if not counted: summed over the instructions
    uint64_t profile_total;                // and the weight of the whole selection

    struct caveats caveats; // to be shown with it
    struct function_code code;
    struct map by_address;
    struct arena text;
};

enum assembly_syntax {
    SYNTAX_ATT,
    SYNTAX_INTEL,
};

// The functions that a name or glob stands for. If the recording stores none of them, they are
// those of its stacks that can be read from their binaries.
struct annotation_matches {
    ARRAY(uint32_t) numbers;
    size_t unstored; // other names that fit, and are left out because their code is not stored
    bool is_inlined; // none has the name: these are the functions that it was inlined into
};

// Fails, with the reason or with near names, if there is none. The caller frees `numbers.items`.
bool annotation_find(struct annotation_matches *matches, const struct trace *trace,
                     const char *pattern, struct error *error);

// A query without a kind asks for counts if the function has them, and else for CPU time. The
// selection stands for its filter. The annotation must be cleared whether or not this fails.
bool annotation_make(struct annotation *annotation, const struct selection *selection,
                     const struct query *query, uint32_t number, enum assembly_syntax syntax,
                     struct error *error);
void annotation_clear(struct annotation *annotation);

// The index of the instruction that holds an address, or ANNOTATION_NONE.
uint32_t annotation_index(const struct annotation *annotation, uint64_t address);

// Whether an instruction was inlined, at any depth, from a function that fits a name or glob.
bool annotation_is_inlined_from(const struct annotation *annotation,
                                const struct annotated_instruction *instruction,
                                const char *pattern);

// "+1c", or "-2f0" in a part that lies before the entry.
struct quantity_text annotation_offset_text(int64_t offset);

static inline bool annotation_is_jump(const struct annotated_instruction *instruction) {
    return instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP ||
           instruction->flow == FLOW_INDIRECT_JUMP;
}

static inline const struct annotated_instruction *
annotation_last_of(const struct annotation *annotation, const struct annotated_block *block) {
    return &annotation->instructions.items[block->first + block->length - 1];
}
