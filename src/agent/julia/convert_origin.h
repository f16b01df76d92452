// Tells which conversion a statement of typed code belongs to: the outermost call of `convert` that
// it is, or that it was inlined from.
#pragma once

#include "agent/julia/statements.h"

enum conversion_form {
    CONVERSION_INLINED,
    CONVERSION_CALLED,
    CONVERSION_DYNAMIC,
};

struct conversion_origin {
    uint64_t key; // the same for all statements of one conversion
    enum conversion_form form;
    size_t statement;
    julia_value instance; // of convert, if it is known
    // The method that calls convert, and the place in its lowered code. With line tables, only
    // `place` is set, to the caller's entry.
    julia_value caller;
    size_t place;
};

// False if the runtime has neither kind of line information.
bool convert_origin_learn(void);

bool convert_origin_find(const struct julia_code *code, size_t statement,
                         struct conversion_origin *origin);

// Whether Julia or Base put the call there. This may allocate, and so collect.
bool convert_origin_is_implicit(const struct julia_code *code,
                                const struct conversion_origin *origin);

// Its signature, with `?` for a type that this Julia has not kept. Not for a dynamic one.
const char *convert_origin_print(struct julia_text *text, const struct julia_code *code,
                                 const struct conversion_origin *origin);
