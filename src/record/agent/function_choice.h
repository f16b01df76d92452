// Applies the rules of --scope and --unit to the functions of one module.
#pragma once

#include "base/bytes.h"
#include "record/agent/function_rules.h"
#include "record/code/module.h"

struct function_choice {
    size_t count;
    byte_array list;        // as wire/functions.h describes it
    ARRAY(char *) refusals; // each a function's name and the reason
};

// Sets `has_matched` for each rule that did.
struct function_choice function_choice_make(const function_rules *rules, bool *has_matched,
                                            const struct module *module);
void function_choice_clear(struct function_choice *choice);
