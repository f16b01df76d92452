#include "record/instructions/copy_report.h"

#include "base/name_list.h"
#include "base/quantity.h"
#include "record/agent/function_hints.h"
#include "symbols/inlined_calls.h"

enum {
    MAX_SAID_NOTES = 20
};

static void note_flaw(struct copy_catalog *catalog, const struct counted_function *function,
                      uint64_t count, const char *one, const char *many, const char *rest) {
    if (count)
        copy_catalog_note(catalog, function->name, "not exact: %s %s %s",
                          quantity_format(count, QUANTITY_COUNT).text, count == 1 ? one : many,
                          rest);
}

static void note_flaws(struct copy_catalog *catalog, const struct counted_function *function) {
    note_flaw(catalog, function, function->flaws.unfinished, "run of a block is",
              "runs of blocks are",
              "left out, for stopping halfway: at a kill, a signal handler that did not return, or "
              "the end of the recording");
    note_flaw(catalog, function, function->flaws.escaped, "run", "runs",
              "left or entered the counted code by a way that wick could not follow");
    note_flaw(catalog, function, function->flaws.unpaired, "indirect jump is", "indirect jumps are",
              "counted without a target");
}

struct inlined_function {
    uint64_t count;
    struct name_list holders;
};

struct inlining_search {
    struct inlined_call_visitor visitor;
    const function_rules *rules;
    bool *has_matched;
    struct interner names;
    ARRAY(struct inlined_function) functions; // by the number of the name
};

static bool wants_call(struct inlined_call_visitor *visitor, const char *name) {
    ARRAY_EACH (rule, *((struct inlining_search *)visitor)->rules)
        if (strstr(name, rule->clue))
            return true;
    return false;
}

static void visit_call(struct inlined_call_visitor *visitor, const struct inlined_call *call) {
    struct inlining_search *search = (struct inlining_search *)visitor;
    char *bare = function_bare_name(call->callee);
    bool is_chosen = false;
    ARRAY_EACH (rule, *search->rules)
        if (function_rule_matches(rule, call->callee, bare))
            is_chosen = search->has_matched[rule - search->rules->items] = true;
    free(bare);
    // What is inlined into itself, or into a part that was split off it, is counted there.
    if (!is_chosen || strcmp(call->callee, call->holder) == 0)
        return;
    uint32_t number = interner_add(&search->names, call->callee);
    ARRAY_EXTEND(search->functions, number + 1);
    search->functions.items[number].count++;
    bare = function_bare_name(call->holder);
    name_list_add(&search->functions.items[number].holders, "%s", *bare ? bare : "?");
    free(bare);
}

// All of a system library's DWARF takes long to read, so it is left alone unless it has a match.
static void note_inlined_copies(struct copy_catalog *catalog) {
    struct inlining_search search = {.visitor = {wants_call, visit_call},
                                     .rules = &catalog->recording->options->counted,
                                     .has_matched = catalog->has_matched};
    ARRAY_EACH (item, catalog->modules) {
        const struct module *module = (*item)->module;
        if (!module->is_agent &&
            !image_visit_inlined_calls(module->image, (*item)->has_match, &search.visitor) &&
            (*item)->answer.count)
            recording_note(catalog->recording, SOURCE_INSTRUCTIONS,
                           "%s has no debug information, so wick cannot tell whether its counted "
                           "functions have inlined copies, which are not counted",
                           basename(module->path));
    }
    for (uint32_t number = 1; number < search.functions.count; number++) {
        struct inlined_function *function = &search.functions.items[number];
        copy_catalog_note(catalog, interner_text(&search.names, number),
                          "%s inlined %s not counted, in %s",
                          quantity_format(function->count, QUANTITY_COUNT).text,
                          function->count == 1 ? "copy is" : "copies are",
                          name_list_finish(&function->holders).text);
    }
    free(search.functions.items);
    interner_clear(&search.names);
}

static void note_unmatched(struct copy_catalog *catalog, const struct function_rule *rule) {
    struct suggestions near = {.wanted = rule->glob};
    ARRAY_EACH (item, catalog->modules)
        function_hints_offer(&near, (*item)->module);
    recording_note(catalog->recording, SOURCE_INSTRUCTIONS,
                   "--instructions '%s' matched no function%s", rule->request,
                   function_hints_finish(&near).text);
}

void copy_report(struct copy_catalog *catalog) {
    const struct record_options *options = catalog->recording->options;
    ARRAY_EACH (function, catalog->functions)
        note_flaws(catalog, function);
    note_inlined_copies(catalog);
    ARRAY_EACH (rule, options->counted)
        if (!catalog->has_matched[rule - options->counted.items])
            note_unmatched(catalog, rule);
    size_t count = catalog->notes.texts.count;
    for (size_t index = 0; index < count && index < MAX_SAID_NOTES; index++)
        options->say(catalog->notes.texts.items[index]);
    if (count > MAX_SAID_NOTES) {
        char *line = allocate_format("'wick info' lists %zu more notes on the chosen functions",
                                     count - MAX_SAID_NOTES);
        options->say(line);
        free(line);
    }
}
