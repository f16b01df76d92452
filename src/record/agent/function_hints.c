#include "record/agent/function_hints.h"

#include "base/function_name.h"
#include "symbols/functions.h"

struct name_search {
    struct function_visitor visitor;
    struct suggestions *near;
};

static bool wants_function(struct function_visitor *visitor, const char *symbol) {
    (void)visitor, (void)symbol;
    return true;
}

static void offer_function(struct function_visitor *visitor, const struct image_function *found) {
    char *bare = function_bare_name(found->name);
    suggest_offer(((struct name_search *)visitor)->near, bare);
    free(bare);
}

void function_hints_offer(struct suggestions *near, const struct module *module) {
    struct name_search search = {{wants_function, offer_function}, near};
    if (!module->is_agent && module->image)
        image_visit_functions(module->image, &search.visitor);
}

struct suggestion_text function_hints_finish(const struct suggestions *near) {
    if (near->count)
        return suggest_finish(near);
    return (struct suggestion_text){"; one that is inlined everywhere, or stripped, has no symbol"};
}
