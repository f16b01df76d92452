#include "record/code/questions.h"

uint32_t questions_location(struct questions *questions, struct modules *modules,
                            struct module *module, uint64_t bias, uint64_t address) {
    uint64_t function = image_function_start(module->image, address);
    if (!function || map_get(&module->names, function) || map_get(&module->locations, address))
        return modules_location(modules, module, address);
    uint32_t location = modules_add_location(modules, module, address);
    uint32_t previous = (uint32_t)map_get(&questions->last_waiting, function + bias);
    if (!previous) {
        ARRAY_PUSH(questions->functions, function + bias);
        // The answer may only come when the program ends.
        naming_prepare(modules->naming, module, address);
    }
    ARRAY_PUSH(questions->waiting, {module, address, function, location, previous});
    map_put(&questions->last_waiting, function + bias, questions->waiting.count);
    questions->modules = modules;
    return location;
}

void questions_ask(struct questions *questions, struct wire_questions *shared) {
    for (; questions->asked < questions->functions.count &&
           questions->asked - questions->answered < WIRE_QUESTION_COUNT;
         questions->asked++)
        shared->functions[questions->asked % WIRE_QUESTION_COUNT] =
            questions->functions.items[questions->asked];
    shared->has_more = questions->asked < questions->functions.count;
    shared->asked = (uint32_t)questions->asked;
}

static void release(struct questions *questions, struct waiting_location *waiting) {
    if (waiting->module)
        modules_name_location(questions->modules, waiting->module, waiting->address,
                              waiting->location);
    waiting->module = NULL;
}

void questions_answer(struct questions *questions, uint64_t function, const char *name) {
    uint64_t number = map_remove(&questions->last_waiting, function);
    questions->answered += number && questions->answered < questions->asked;
    while (number) {
        struct waiting_location *waiting = &questions->waiting.items[number - 1];
        if (!map_get(&waiting->module->names, waiting->function))
            map_put(&waiting->module->names, waiting->function,
                    (uint64_t)modules_keep(questions->modules, name));
        release(questions, waiting);
        number = waiting->previous;
    }
}

void questions_clear(struct questions *questions) {
    ARRAY_EACH (waiting, questions->waiting)
        release(questions, waiting);
    free(questions->waiting.items);
    free(questions->functions.items);
    map_clear(&questions->last_waiting);
    *questions = (struct questions){0};
}
