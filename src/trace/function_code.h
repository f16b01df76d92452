// The machine code of one function, with what a listing of it needs: lines, inlining and the names
// of what it calls. A recording stores each function in a block of its own, TABLE_FUNCTION_CODE.
// symbols/function_reader.h makes the same from a binary on disk.
#pragma once

#include "base/interner.h"
#include "trace/reader.h"
#include "trace/writer.h"

enum {
    CODE_MOST_BYTES = 4 << 20, // of all the ranges of a function
    CODE_MOST_RANGES = 256,
    CODE_MOST_DEPTH = 1024, // of inlining
};

// Addresses are those of the module's locations.
struct code_extent {
    uint64_t address, size;
    size_t offset; // in `bytes`
};

// A line of source. Following `parent` leads out through the calls that were inlined, each at the
// line of its call, to the function itself, which has no parent.
struct code_place {
    uint32_t parent;             // a smaller index into `places`, or 0
    const char *function, *file; // never NULL; the file is empty if it is unknown
    uint32_t line;
};

// The instructions from `address` to the next row's are at this place.
struct code_line {
    uint64_t address;
    uint32_t place; // 0 if unknown
};

// Where a direct call or jump leads, or the slot that a rip-relative one reads its target from, or
// a function's address that an instruction loads.
struct code_target {
    uint64_t address;
    const char *name;
};

// A zeroed one is empty. It owns all that it points to.
struct function_code {
    uint32_t module;                  // a row of `modules`
    const char *name;                 // as the first frame of its entry has it
    bool is_counted;                  // so an instruction without a row of `instructions` never ran
    ARRAY(struct code_extent) ranges; // the first starts at the entry; none is empty or overlaps
    byte_array bytes;
    ARRAY(struct code_place) places;   // empty, or the first stands for "unknown"
    ARRAY(struct code_line) lines;     // by ascending address
    ARRAY(struct code_target) targets; // likewise
    // Generated code shares addresses with other processes' and with what replaced it, so it lists
    // the rows of `locations` that lie in it, ascending. Empty for the code of a file.
    ARRAY(uint32_t) locations;

    struct interner texts;
    struct map place_numbers; // by a hash, while places are added
};

void function_code_clear(struct function_code *code);

// Whether a row of `locations` lies in this very code. Use it rather than compare addresses.
bool function_code_has_location(const struct function_code *code, const struct trace *trace,
                                uint32_t location);

// NULL if the address is outside.
const struct code_extent *function_code_range_at(const struct function_code *code,
                                                 uint64_t address);

// The innermost place, as an index into `places`; 0 if unknown.
uint32_t function_code_place_at(const struct function_code *code, uint64_t address);

// NULL if it has no name.
const char *function_code_target_at(const struct function_code *code, uint64_t address);

// Building. Texts are copied. Lines and targets may come in any order, until function_code_sort.
void function_code_set_name(struct function_code *code, const char *name);
void function_code_rename(struct function_code *code, const char *name); // in its places too
const char *function_code_keep(struct function_code *code, const char *text);
void function_code_add_range(struct function_code *code, uint64_t address, const void *bytes,
                             size_t size);
uint32_t function_code_add_place(struct function_code *code, struct code_place place);
void function_code_add_line(struct function_code *code, uint64_t address, uint32_t place);
void function_code_add_target(struct function_code *code, uint64_t address, const char *name);
void function_code_sort(struct function_code *code);

// Adds the function to the next flush. Returns about how many bytes it adds to the file, or 0,
// with nothing added, if that is more than `room`.
uint64_t function_code_write(const struct function_code *code, struct trace_writer *writer,
                             uint64_t room);

// The name of the function in a block, without decoding it. NULL for a block of any other table.
// Several blocks may have one name: static functions, or versions that a JIT compiled.
const char *function_code_block_name(const struct trace *trace, const struct trace_block *block);

// Fills the empty `code` from such a block, with all the promises above checked. On failure it
// stays empty.
bool function_code_read(const struct trace *trace, const struct trace_block *block,
                        struct function_code *code, struct error *error);
