// What --scope, --unit and --instructions ask for: which functions, and under what names.
#pragma once

#include "base/array.h"
#include "base/function_name.h"
#include "wire/functions.h"

#include <stdbool.h>

struct function_rule {
    const char *request; // as the user wrote it; NULL for wick's own rules
    char *glob;
    const char *clue;       // text that every matching symbol has before it is demangled
    char *name;             // in place of the function's own, or NULL
    bool is_named_by_class; // llvm::GVNPass::run(...) becomes GVNPass
    uint8_t role, marks;
    struct wire_name_expression expression;
};

typedef ARRAY(struct function_rule) function_rules;

// Adds the rules of a pattern or a preset. `request` must outlive them. Returns NULL, or what was
// expected.
const char *function_rules_add(function_rules *rules, const char *request, enum function_mark mark);
// The same for a glob alone, which gets one rule and brings none of wick's own.
const char *function_rules_add_glob(function_rules *rules, const char *request);
void function_rules_clear(function_rules *rules);

char *function_rule_name(const struct function_rule *rule, const char *name);

const char *function_rule_clue(const char *glob);
bool function_rule_matches(const struct function_rule *rule, const char *name, const char *bare);
