// Writes the bytes of a copy, with its labels, fixups and aliases.
#pragma once

#include "relocate/flow.h"

enum {
    RED_ZONE = 128,
    WORD = 8,
    CONDITION_NOT_BELOW = 3,
    CONDITION_EQUAL = 4,
    CONDITION_ALWAYS = 16,
};

struct reference {
    uint32_t offset, label;
};

struct assembler {
    struct counting_copy *copy;
    struct flow *flow;
    index_array labels; // their offsets; each step has the label of its index
    ARRAY(struct reference) references;
    uint64_t original;
    uint32_t depth, stop_counter;
};

#define EMIT(assembler, text) emit_bytes(assembler, text, sizeof(text) - 1)

void emit_bytes(struct assembler *assembler, const void *bytes, size_t size);
void emit_number(struct assembler *assembler, uint64_t value, size_t size);
void emit_fixup(struct assembler *assembler, enum copy_fixup_type type);
void emit_alignment(struct assembler *assembler, size_t alignment);

// The 32 bits that end an instruction, and lead to a label or to an address in the module.
void emit_label_distance(struct assembler *assembler, uint32_t label);
void emit_module_distance(struct assembler *assembler, uint64_t address);

// An opcode that one of those completes.
void emit_jump_opcode(struct assembler *assembler, unsigned condition);
void emit_jump(struct assembler *assembler, unsigned condition, uint32_t label);

void emit_step(struct assembler *assembler, const struct step *step);

// A 64-bit instruction with the operand of an indirect jump or call, wherever the stack pointer is.
void emit_with_operand(struct assembler *assembler, uint8_t opcode, unsigned extension,
                       const struct step *step);

// The offset of a counter from gs.
void emit_counter_offset(struct assembler *assembler, size_t counter);
void emit_increment(struct assembler *assembler, size_t counter);

// These keep the aliases up with the stack pointer. Registers have the processor's numbers.
enum {
    RAX,
    RCX,
    RDX
};
void emit_push(struct assembler *assembler, unsigned number);
void emit_pop(struct assembler *assembler, unsigned number);
void emit_stack_growth(struct assembler *assembler, int32_t size);

// To and from rax, which is many times faster than pushf and popf.
void emit_flags_save(struct assembler *assembler);
void emit_flags_restore(struct assembler *assembler);

uint32_t assembler_new_labels(struct assembler *assembler, size_t count);
void assembler_bind(struct assembler *assembler, uint32_t label);

// Both describe the code that follows. The mark says what a run that stops there leaves undone: it
// is counted into `step` and has not run it, or has taken `edge` and not counted it.
void assembler_alias(struct assembler *assembler, uint64_t original, uint32_t depth);
void assembler_mark(struct assembler *assembler, uint32_t step, uint32_t edge);

// Resolves the labels, and frees the assembler.
void assembler_finish(struct assembler *assembler);
