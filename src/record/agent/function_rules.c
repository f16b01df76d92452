#include "record/agent/function_rules.h"

#include "base/text.h"
#include "record/agent/function_expression.h"

#include <ctype.h>

#define NAME_OPTION ":name="
#define MANGLED_RUN "3run" // the method of each pass that is named by its class

static const struct preset_row {
    const char *preset, *pattern;
    enum function_role role;
    bool is_named_by_class;
} presets[] = {
    {"gcc", "execute_one_pass:name=str(*(arg0+16))", ROLE_CALL, false},
    {"gcc", "execute_ipa_summary_passes:name=\"ipa summaries\"", ROLE_CALL, false},
    {"gcc", "execute_all_ipa_transforms:name=\"ipa transforms\"", ROLE_CALL, false},
    {"gcc", "c_parse_file:name=\"parse\"", ROLE_CALL, false},
    {"gcc", "c_parse_final_cleanups:name=\"parse deferred\"", ROLE_CALL, false},

    {"llvm", "*::run(*llvm::AnalysisManager<*)", ROLE_CALL, true},
    // Most legacy passes have no symbol. Every legacy manager asks for a pass's timer just before
    // it runs the pass, and frees dead passes after.
    {"llvm", "llvm::getPassTimer:name=class(arg0)", ROLE_OPEN, false},
    {"llvm", "llvm::PMDataManager::removeDeadPasses", ROLE_CLOSE, false},
    {"llvm", "clang::Parser::ParseTopLevelDecl:name=\"Parse\"", ROLE_CALL, false},
    {"llvm", "clang::Sema::PerformPendingInstantiations:name=\"Instantiate\"", ROLE_CALL, false},
    {"llvm", "clang::CodeGen::CodeGenModule::Release:name=\"EmitIR\"", ROLE_CALL, false},
    {"llvm", "clang::EmitBackendOutput:name=\"Backend\"", ROLE_CALL, false},
};

static const struct {
    const char *name;
    enum function_role role;
} own_rules[] = {
    {"siglongjmp", ROLE_LONGJMP}, // glibc's longjmp and _longjmp are the same function
    {"__longjmp_chk", ROLE_LONGJMP},
    {"__cxa_begin_catch", ROLE_CATCH},
    {"__unw_add_dynamic_fde", ROLE_LLVM_UNWINDER},
    {"__unw_init_local", ROLE_LLVM_UNWINDER},
};

// One colon, where C++ has two.
static const char *find_option(const char *pattern) {
    for (const char *colon = pattern; (colon = strchr(colon, ':')); colon += strspn(colon, ":"))
        if (colon[1] != ':' && !(colon - pattern >= 4 && memcmp(colon - 4, "[abi", 4) == 0))
            return colon;
    return pattern + strlen(pattern);
}

static const char *parse_name(const char *text, struct function_rule *rule) {
    if (*text != '"')
        return function_expression_parse(text, &rule->expression);
    size_t length = strcspn(++text, "\"");
    if (!length || strcmp(text + length, "\"") != 0)
        return "a name between two \"";
    rule->name = allocate_format("%.*s", (int)length, text);
    return NULL;
}

// An identifier goes into a mangled name as it is, except for some of the standard library's.
const char *function_rule_clue(const char *glob) {
    for (const char *letter = glob; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("_:", *letter))
            return "";
    const char *colon = strrchr(glob, ':');
    return text_starts_with(glob, "std::") ? "" : colon ? colon + 1 : glob;
}

static const char *add_pattern(function_rules *rules, const char *pattern,
                               struct function_rule rule) {
    const char *option = find_option(pattern);
    if (option == pattern || (*option && !text_starts_with(option, NAME_OPTION)))
        return "a function's name or a glob, and then perhaps :name=EXPRESSION";
    const char *expected = *option ? parse_name(option + strlen(NAME_OPTION), &rule) : NULL;
    if (expected)
        return expected;
    rule.glob = allocate_format("%.*s", (int)(option - pattern), pattern);
    rule.clue = rule.is_named_by_class ? MANGLED_RUN : function_rule_clue(rule.glob);
    ARRAY_PUSH(*rules, rule);
    return NULL;
}

const char *function_rules_add(function_rules *rules, const char *request,
                               enum function_mark mark) {
    if (!rules->count)
        for (size_t row = 0; row < COUNT_OF(own_rules); row++)
            add_pattern(rules, own_rules[row].name,
                        (struct function_rule){.role = own_rules[row].role});
    size_t before = rules->count;
    for (const struct preset_row *row = presets; row < presets + COUNT_OF(presets); row++)
        if (mark == MAKES_SCOPE && strcmp(row->preset, request) == 0)
            add_pattern(rules, row->pattern,
                        (struct function_rule){.request = request,
                                               .is_named_by_class = row->is_named_by_class,
                                               .role = row->role,
                                               .marks = row->role == ROLE_CLOSE ? 0 : mark});
    if (rules->count > before)
        return NULL;
    return add_pattern(rules, request, (struct function_rule){.request = request, .marks = mark});
}

const char *function_rules_add_glob(function_rules *rules, const char *request) {
    if (!*request || *find_option(request))
        return "a function's name or a glob";
    return add_pattern(rules, request,
                       (struct function_rule){.request = request, .marks = MAKES_SCOPE});
}

void function_rules_clear(function_rules *rules) {
    ARRAY_EACH (rule, *rules) {
        free(rule->glob);
        free(rule->name);
    }
    free(rules->items);
    *rules = (function_rules){0};
}

char *function_rule_name(const struct function_rule *rule, const char *name) {
    if (rule->is_named_by_class)
        return function_class_name(name);
    return allocate_copy(rule->name ? rule->name : name);
}

bool function_rule_matches(const struct function_rule *rule, const char *name, const char *bare) {
    return function_name_matches(rule->glob, name, bare);
}
