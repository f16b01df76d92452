// Names and unwinds the code of one process that lies in no module, from its perf map or jitdump.
//
// The moment in question is always the latest at which the process was seen. An address that no
// file lists yet gets a location of its own, which is named once one does, or else as [unknown].
#pragma once

#include "record/capabilities.h"
#include "record/code/kept_function.h"
#include "unwind/cfi.h"
#include "wire/wire.h"

struct code_range;
struct jits;
struct process;

struct jits *jits_create(struct process *process);

// Call as the process ends. It names what is left, and notes what was wrong with the files.
void jits_release(struct jits *jits);

// After a fork the child runs its parent's code.
void jits_inherit(struct jits *child, struct jits *parent);

// Takes over a file that the process has sent.
void jits_add_file(struct jits *jits, int descriptor, enum wire_jit_format format);

// Call for each file that the process maps as code.
void jits_notice_mapping(struct jits *jits, const char *path);

// Part of a module that is mapped a second time, as V8 does to have its builtins near its generated
// code. Nothing tells when that ends, so whatever a file lists there comes first.
void jits_add_copy(struct jits *jits, const struct code_range *copy);

uint32_t jits_location(struct jits *jits, uint64_t address);
bool jits_find_row(struct jits *jits, uint64_t address, struct cfi_row *row);

// For kept_code.h: takes the machine code and lines of the function at an address; says whether
// nothing has been listed in a function's place; and names the function that starts at `target`.
void jits_take_code(struct jits *jits, uint64_t address);
bool jits_is_newest(struct jits *jits, const struct kept_function *function);
void jits_name_target(struct jits *jits, uint64_t target, uint64_t time,
                      struct function_code *code);

// Changes whenever an address has come to mean other code.
uint64_t jits_version(struct jits *jits);

// The time at which the version that was last given will change, or UINT64_MAX.
uint64_t jits_next_replacement(const struct jits *jits);

struct capability jits_capability(void);
