#include "record/agent/function_choice.h"

#include "symbols/functions.h"

#include <fnmatch.h>
#include <xxhash.h>

static const struct {
    const char *module, *symbol, *reason; // the first two are extended globs
} hazards[] = {
    {"@(ld-linux*|libwick-agent*|libZy@(dis|core)*)", "*", "wick's agent relies on it"},
    {"libc.so*",
     "?(_)_dl_find_object|*pthread_@(self|setspecific)|*malloc_usable_size|start_thread|"
     "__errno_location",
     "wick's agent relies on it"},
    {"libc.so*", "*dl@(open|mopen|sym|vsym)?(@*)|?(_)mcount|__fentry__",
     "it depends on its return address"},
    {"libc.so*", "__@(mem|wmem|str|stp|wcs)*_@(sse|ssse|avx|evex|erms)*",
     "other functions jump into its first instructions"},
    {"*", "_Unwind_*|__morestack*|__x86_*_thunk*", "it depends on its return address"},
};

struct candidate {
    struct wire_function function;
    const struct function_rule *rule; // the one that names it
    char *name;
    const char *obstacle;
};

struct search {
    struct function_visitor visitor;
    const function_rules *rules;
    bool *has_matched;
    const struct module *module;
    ARRAY(struct candidate) candidates;
    struct map by_address; // one more than the index of a candidate
};

static const char *find_hazard(const struct module *module, const char *symbol) {
    const char *reason = NULL;
    for (size_t row = 0; !reason && row < COUNT_OF(hazards); row++) {
        if (fnmatch(hazards[row].module, basename(module->path), FNM_EXTMATCH) != 0)
            continue;
        char *alternatives = allocate_format("@(%s)", hazards[row].symbol);
        if (fnmatch(alternatives, symbol, FNM_EXTMATCH) == 0)
            reason = hazards[row].reason;
        free(alternatives);
    }
    return reason;
}

static bool gives_name(const struct function_rule *rule) {
    return rule->name || rule->is_named_by_class || rule->expression.format != NAME_FIXED;
}

static struct candidate *candidate_for(struct search *search, const struct image_function *found,
                                       const struct function_rule *rule) {
    uint64_t number = map_get(&search->by_address, found->address);
    if (!number) {
        ARRAY_PUSH(search->candidates, {.function = {.address = found->address,
                                                     .size = found->size,
                                                     .role = rule->role,
                                                     .is_part = !!strstr(found->symbol, ".part.")},
                                        .rule = rule,
                                        .name = allocate_copy(found->name)});
        map_put(&search->by_address, found->address, number = search->candidates.count);
    }
    return &search->candidates.items[number - 1];
}

// Several rules, and several names, may lead to one function.
static void choose(struct search *search, const struct image_function *found,
                   const struct function_rule *rule) {
    struct candidate *candidate = candidate_for(search, found, rule);
    struct wire_function *function = &candidate->function;
    if (!candidate->obstacle)
        candidate->obstacle =
            found->obstacle ? found->obstacle : find_hazard(search->module, found->symbol);
    if (rule->role > function->role)
        function->role = rule->role;
    if (function->role != ROLE_CLOSE)
        function->marks |= rule->marks;
    if (gives_name(rule) && !gives_name(candidate->rule))
        candidate->rule = rule;
    // A clone does not take the arguments that the source shows.
    if (!function->is_part && !strstr(found->symbol, ".isra.") &&
        !strstr(found->symbol, ".constprop."))
        function->expression = candidate->rule->expression;
    if (*candidate->name == '_' && *found->name != '_') {
        free(candidate->name);
        candidate->name = allocate_copy(found->name);
    }
}

// A sanitizer has a longjmp of its own, which ends in libc's.
static bool applies(const struct function_rule *rule, const struct module *module) {
    return rule->role != ROLE_LONGJMP || fnmatch("libc.so*", basename(module->path), 0) == 0;
}

static bool wants(struct function_visitor *visitor, const char *symbol) {
    ARRAY_EACH (rule, *((struct search *)visitor)->rules)
        if (strstr(symbol, rule->clue))
            return true;
    return false;
}

static void visit(struct function_visitor *visitor, const struct image_function *found) {
    struct search *search = (struct search *)visitor;
    char *bare = function_bare_name(found->name);
    ARRAY_EACH (rule, *search->rules) {
        if (function_rule_matches(rule, found->name, bare) && applies(rule, search->module)) {
            search->has_matched[rule - search->rules->items] = true;
            choose(search, found, rule);
        }
    }
    free(bare);
}

static uint32_t add_text(byte_array *list, const char *text) {
    size_t offset = list->count;
    bytes_append(list, text, strlen(text) + 1);
    return (uint32_t)offset;
}

static void add_function(struct function_choice *choice, const struct candidate *candidate) {
    struct wire_function function = candidate->function;
    char *name = function_rule_name(candidate->rule, candidate->name);
    function.symbol = add_text(&choice->list, candidate->name);
    function.name = add_text(&choice->list, name);
    function.identity = (uint32_t)XXH3_64bits(candidate->name, strlen(candidate->name));
    memcpy(choice->list.items + choice->count++ * sizeof function, &function, sizeof function);
    free(name);
}

struct function_choice function_choice_make(const function_rules *rules, bool *has_matched,
                                            const struct module *module) {
    struct search search = {
        .visitor = {wants, visit}, .rules = rules, .has_matched = has_matched, .module = module};
    image_visit_functions(module->image, &search.visitor);
    struct function_choice choice = {0};
    ARRAY_EXTEND(choice.list, search.candidates.count * sizeof(struct wire_function) + 1);
    ARRAY_EACH (candidate, search.candidates) {
        const char *reason = candidate->obstacle;
        if (!reason)
            add_function(&choice, candidate);
        if (!reason && candidate->function.role >= ROLE_LONGJMP)
            reason = "wick watches it to learn which calls have ended";
        if (reason && candidate->function.marks)
            ARRAY_PUSH(choice.refusals, {allocate_copy(candidate->name), reason});
        free(candidate->name);
    }
    free(search.candidates.items);
    map_clear(&search.by_address);
    return choice;
}

void function_choice_clear(struct function_choice *choice) {
    ARRAY_EACH (refusal, choice->refusals)
        free(refusal->name);
    free(choice->refusals.items);
    free(choice->list.items);
    *choice = (struct function_choice){0};
}
