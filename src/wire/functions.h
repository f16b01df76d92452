// How the agent learns which functions of a module become scopes and units. The recorder has the
// symbol tables and the demangler, so it does the choosing.
//
// The agent writes a module's file key to one end of a socket pair, and sends the other end with
// MESSAGE_FUNCTIONS. The recorder answers there with a wire_function_reply and, unless the count is
// zero, a sealed memory file: that many wire_functions, and then their names. Before a slow
// answer it sends single bytes, to show that it is at work.
#pragma once

#include <stdint.h>

enum function_role {
    ROLE_CALL, // each call is a scope, a unit or both
    // For work that has no function of its own, but lies between two calls that one frame makes.
    ROLE_OPEN,
    ROLE_CLOSE, // nothing opens while it runs
    // These are wick's own: they tell it that frames have gone without returning.
    ROLE_LONGJMP,
    ROLE_CATCH,
    ROLE_LLVM_UNWINDER, // not patched; see function_stubs.h
};

enum function_mark {
    MAKES_SCOPE = 1,
    MAKES_UNIT = 2,
};

enum name_format {
    NAME_FIXED,
    NAME_NUMBER,
    NAME_STRING,
    NAME_CLASS, // of a C++ object with virtual functions
};

enum {
    NAME_MAX_ARGUMENTS = 16,
    NAME_MAX_LOADS = 7,
};

// The value is the argument plus the first offset; each load then adds the next offset.
struct wire_name_expression {
    uint8_t format, argument, load_count;
    uint64_t offsets[NAME_MAX_LOADS + 1];
};

struct wire_function {
    uint64_t address, size; // as the module's file has them
    uint32_t symbol;        // for messages; an offset in the memory file, like the next
    uint32_t name;          // unless the expression gives one
    uint32_t identity;      // the same for a function and the parts that were split off it
    uint8_t role, marks;
    uint8_t is_part;
    struct wire_name_expression expression;
};

enum probe_role {
    PROBE_ENTRY,
    PROBE_RETURN,
    PROBE_LINE,
    PROBE_ROLE_COUNT
};

// The answer to MESSAGE_PROBES has these in place of wire_functions, and no names.
struct wire_probe_site {
    uint64_t address, semaphore;
    uint64_t function, function_size; // that the site is in
    uint64_t role;
};

struct wire_function_reply {
    uint64_t token; // the reply token: the agent will patch code on the strength of this
    uint64_t count, size;
};
