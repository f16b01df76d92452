// Reads .eh_frame: for a code address, how to find the caller's registers.
//
// This folder is compiled into both the recorder and the agent. It therefore allocates nothing,
// takes no lock and uses little stack, as a signal handler requires, and it checks every bound, as
// a stranger's file requires.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The layout of .eh_frame_hdr's search table. Both fields are relative to `index_base`.
struct cfi_index_entry {
    int32_t function, description;
};

// Borrows its bytes and its index. Without an index, `data` is exactly .eh_frame and is searched
// from its start.
struct cfi_table {
    const uint8_t *data; // contains .eh_frame
    size_t size;
    uint64_t address; // of data[0]
    const struct cfi_index_entry *index;
    size_t count;
    uint64_t index_base;
};

// Sets the index from the .eh_frame_hdr at `address`, whose bytes are `header`.
bool cfi_use_header(struct cfi_table *table, const uint8_t *header, size_t size, uint64_t address);

// For a file without that header, such as a static program; `data` must be exactly .eh_frame. Fills
// up to `capacity` entries, relative to table->address, and returns how many there are. The caller
// sorts them by function and sets the table's index.
size_t cfi_list_functions(const struct cfi_table *table, struct cfi_index_entry *entries,
                          size_t capacity);

bool cfi_function_range(const struct cfi_table *table, uint64_t address, uint64_t *start,
                        uint64_t *size);

// DWARF's numbers for x86-64.
enum cfi_register {
    CFI_RAX,
    CFI_RDX,
    CFI_RCX,
    CFI_RBX,
    CFI_RSI,
    CFI_RDI,
    CFI_RBP,
    CFI_RSP,
    CFI_R8,
    CFI_R12 = 12,
    CFI_RIP = 16,
    CFI_REGISTER_COUNT
};

// Where the caller's value of a register is. The CFA is the caller's stack pointer.
enum cfi_place {
    CFI_UNCHANGED,
    CFI_UNDEFINED,
    CFI_AT_OFFSET,     // in memory at CFA + value
    CFI_IS_OFFSET,     // CFA + value
    CFI_IN_REGISTER,   // in the register `value`
    CFI_AT_EXPRESSION, // in memory where the expression at data[value] says
    CFI_IS_EXPRESSION, // what that expression gives
};

struct cfi_row {
    const uint8_t *data; // the table's, for expressions
    size_t size;
    int32_t values[CFI_REGISTER_COUNT];
    uint8_t places[CFI_REGISTER_COUNT];
    bool is_signal_frame;
    bool cfa_is_expression; // at data[cfa_offset]; otherwise the CFA is cfa_register + cfa_offset
    uint8_t cfa_register;
    int32_t cfa_offset;
};

bool cfi_find_row(const struct cfi_table *table, uint64_t address, struct cfi_row *row);

// Old C libraries give no table to a program's entry point, which is this long at most.
static inline bool cfi_is_in_entry(uint64_t address, uint64_t entry) {
    return entry && address - entry < 48;
}

// Nor has the dynamic loader's, under which constructors run.
static inline bool cfi_is_in_loader_entry(uint64_t address, uint64_t entry) {
    return entry && address - entry < 128;
}

// Old C libraries also run constructors from _init, which has none either. This gives the row for a
// call in it whose last byte is `code[offset]`.
bool cfi_initialiser_row(const uint8_t *code, size_t offset, struct cfi_row *row);

// The row of a thread's first function, which has no caller.
static inline struct cfi_row cfi_root_row(void) {
    return (struct cfi_row){.places[CFI_RIP] = CFI_UNDEFINED, .cfa_register = CFI_RSP};
}
