// Applies the rules of --scope, --unit or --instructions to the functions of one module.
#pragma once

#include "base/bytes.h"
#include "record/agent/function_rules.h"
#include "record/code/module.h"

struct function_refusal {
    char *name;
    const char *reason;
};

struct function_choice {
    size_t count;
    byte_array list; // as wire/functions.h describes it
    ARRAY(struct function_refusal) refusals;
};

// Sets `has_matched` for each rule that did.
struct function_choice function_choice_make(const function_rules *rules, bool *has_matched,
                                            const struct module *module);
void function_choice_clear(struct function_choice *choice);
