#include "agent/scripts/interpreters.h"

#include "agent/channel.h"
#include "agent/patch.h"
#include "agent/scripts/calls.h"
#include "agent/state.h"

#include <string.h>

static struct interpreter {
    const char *name, *symbol;
    const char *(*start)(const struct link_map *module, uint64_t key);
    const char *method;
    bool is_started;
} interpreters[] = {
    {"Python", "_PyEval_EvalFrameDefault", python_start,
     "wick switched on its function probes, and the line probe that they need", false},
    {"Ruby", "ruby_run_node", ruby_start, "wick added a hook for its call events", false},
    {"PHP", "zend_startup_modules", php_start, "wick added an observer of its calls", false},
};

bool interpreters_import(const struct link_map *module, const struct interpreter_import *imports) {
    for (; imports->name; imports++) {
        void *address = symbols_find_in(module, imports->name).address;
        if (!address)
            return false;
        memcpy(imports->pointer, (const void *)&address, sizeof address);
    }
    return true;
}

const char *interpreters_hook(const struct link_map *module, const char *name, void *hook,
                              void *original) {
    struct symbol function = symbols_find_in(module, name);
    return patch_entry(function.address, function.size, hook, original);
}

static void start(struct interpreter *interpreter, const struct link_map *module, uint64_t key) {
    const char *refusal = interpreter->is_started ? "the process has loaded a second copy of it"
                                                  : interpreter->start(module, key);
    if (refusal) {
        CHANNEL_NOTE(WIRE_CALLS, "the calls of ", interpreter->name,
                     " scripts are not recorded: ", refusal);
        return;
    }
    interpreter->is_started = true;
    script_calls_start();
    CHANNEL_NOTE(WIRE_CALLS, interpreter->name, "'s functions are scopes: ", interpreter->method,
                 ". That slows the script, and its short functions most");
}

void interpreters_notice_module(const struct link_map *module, uint64_t key) {
    if (!(agent_settings.flags & WIRE_CALLS))
        return;
    for (size_t row = 0; row < sizeof interpreters / sizeof *interpreters; row++)
        if (symbols_find_in(module, interpreters[row].symbol).address)
            start(&interpreters[row], module, key);
}
