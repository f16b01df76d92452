// Where a probe's argument is when the probe fires, and how a USDT note says so: a size, an @, and
// an operand in the assembler's AT&T syntax, as in "-4@16+table(%rip)".
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum operand_form {
    OPERAND_UNREADABLE,
    OPERAND_CONSTANT, // `offset`
    OPERAND_REGISTER, // `base`, plus `offset`
    OPERAND_MEMORY,   // at `base` + `index` * `scale` + `offset`
};

struct operand {
    enum operand_form form;
    uint8_t size; // in bytes
    bool is_signed, is_float;
    bool is_high_byte; // %ah and its like
    uint8_t scale;
    const char *base, *index; // as the kernel names registers ("ax", "r8"), or NULL
    int64_t offset;
    const char *obstacle; // why it is unreadable
};

struct operand_symbols {
    bool (*find)(struct operand_symbols *symbols, const char *name, uint64_t *address);
    uint64_t site; // the probe's address, which is the value of "ip"
};

// Never fails: what is not understood is unreadable.
struct operand operand_parse(const char *text, struct operand_symbols *symbols);

// The integer argument of that number, from 0, at the first instruction of a function.
struct operand operand_of_call(unsigned number);

// Cuts 64 fetched bits down to the operand, and extends its sign.
uint64_t operand_value(const struct operand *operand, uint64_t fetched);
