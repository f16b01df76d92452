#include "agent/runtime_options.h"

#include "agent/channel.h"
#include "agent/java.h"
#include "agent/node.h"
#include "agent/patch.h"
#include "agent/python.h"
#include "agent/state.h"
#include "agent/symbols.h"
#include "agent/text.h"

#include <string.h>
#include <unistd.h>

enum {
    SOURCES_WITH_STACKS = WIRE_ANY & ~WIRE_SCOPES,
};

// A row has either a variable or a hook.
struct runtime_option {
    const char *runtime;
    const char *function; // that the runtime exports, and by which it is known
    uint32_t sources;     // that need the option

    // What getenv is to answer. `choose` gets the user's value or NULL, and returns that to leave
    // it alone. It runs when the runtime asks, so it may call the runtime and libc.
    const char *variable;
    const char *(*choose)(const char *given);

    // Or what replaces `function`.
    void *hook, **original;
};

static const struct runtime_option options[] = {
    {"Node", "_ZN4node5StartEiPPc", SOURCES_WITH_STACKS, .hook = node_start,
     .original = &node_original_start},
    {"Java", "JNI_CreateJavaVM", SOURCES_WITH_STACKS, .hook = java_create,
     .original = &java_original_create},
    {"Python", "Py_GetVersion", SOURCES_WITH_STACKS, .variable = "PYTHONPERFSUPPORT",
     .choose = python_choose_perf_map},
    {"Python", "Py_GetVersion", SOURCES_WITH_STACKS, .variable = "PYTHON_PERF_JIT_SUPPORT",
     .choose = python_choose_jitdump},
};

#define OPTION_COUNT (sizeof options / sizeof *options)

static bool is_in_use[OPTION_COUNT];
static char **process_arguments;
static char *(*original_getenv)(const char *name);

static bool is_option(const char *text, const char *start) {
    for (; *start; text++, start++)
        if (*text != *start && !(*text == '_' && *start == '-'))
            return false;
    return true;
}

// Those of Node's and Python's options whose value is the next argument, as far as they are common.
static bool takes_value(const char *option) {
    static const char *const names[] = {
        "-r",      "--require",    "--import", "--loader", "--experimental-loader",
        "-C",      "--conditions", "-e",       "--eval",   "-p",
        "--print", "--env-file",   "-W",       "-X"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        if (strcmp(option, names[index]) == 0)
            return true;
    return false;
}

// The script's name ends the runtime's own arguments.
static bool is_for_runtime(char **argument) {
    return *argument && (**argument == '-' || takes_value(argument[-1]));
}

bool runtime_options_has_argument(const char *start) {
    for (char **argument = process_arguments; is_for_runtime(argument); argument++)
        if (is_option(*argument, start))
            return true;
    return false;
}

bool runtime_options_has_pair(const char *option, const char *start) {
    for (char **argument = process_arguments; is_for_runtime(argument); argument++)
        if (strcmp(argument[-1], option) == 0 && is_option(*argument, start))
            return true;
    return false;
}

static const char *given_value(const char *variable) {
    for (char **entry = environ; entry && *entry; entry++) {
        const char *rest = text_after(*entry, variable);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

bool runtime_options_has_word(const char *variable, const char *start) {
    const char *value = given_value(variable);
    for (const char *word = value; word && *word; word++)
        if ((word == value || word[-1] == ' ' || word[-1] == '"') && is_option(word, start))
            return true;
    return false;
}

void runtime_options_report(const char *runtime, const char *set) {
    channel_send(MESSAGE_OPTIONS, 0, (const char *const[]){runtime, " ", set, NULL}, NULL, 0);
}

static const char *answer(const struct runtime_option *option, const char *given) {
    const char *value = option->choose(given);
    // The user's own part is left out, since a recording holds no environment.
    if (value != given)
        channel_send(MESSAGE_OPTIONS, 0,
                     (const char *const[]){option->runtime, " ", option->variable,
                                           given ? " (added to)" : "=", given ? "" : value, NULL},
                     NULL, 0);
    return value;
}

HOOK static char *hook_getenv(const char *name) {
    char *given = original_getenv(name);
    for (size_t row = 0; row < OPTION_COUNT; row++)
        if (is_in_use[row] && strcmp(name, options[row].variable) == 0 && agent_is_recording())
            return (char *)answer(&options[row], given);
    return given;
}

static const char *watch_getenv(void) {
    if (original_getenv)
        return NULL;
    if (agent_process.has_threads)
        return "it was loaded after other threads had started";
    struct symbol function = symbols_find("getenv");
    return patch_entry(function.address, function.size, hook_getenv, (void **)&original_getenv);
}

void runtime_options_initialise(char **arguments) {
    process_arguments = *arguments ? arguments + 1 : arguments;
}

void runtime_options_notice_module(const struct link_map *module) {
    if (agent_settings.flags & WIRE_KEEP_OPTIONS)
        return;
    for (size_t row = 0; row < OPTION_COUNT; row++) {
        const struct runtime_option *option = &options[row];
        struct symbol function = symbols_find_in(module, option->function);
        if (!function.address || !(agent_settings.flags & option->sources) ||
            (option->hook && *option->original))
            continue;
        const char *refusal = option->hook ? patch_entry(function.address, function.size,
                                                         option->hook, option->original)
                                           : watch_getenv();
        if (refusal)
            CHANNEL_NOTE(0, "wick could not set the options of ", option->runtime, ": ", refusal);
        is_in_use[row] = option->variable && !refusal;
    }
}
