// PHP's function probes fire only under USE_ZEND_DTRACE=1, which makes each call of the script a
// call in C: deep recursion then crashes, and the JIT turns itself off with a warning. They also
// miss fibers and fatal errors. The engine's observers get the same calls with none of that.
#include "agent/names.h"
#include "agent/scripts/calls.h"
#include "agent/scripts/interpreters.h"

enum {
    INTERNAL_FUNCTION = 1,
    MAX_WORDS_BEFORE_FILE = 24,
};

// The beginnings of the engine's structures, which all of PHP 8 shares.
struct php_string {
    uint64_t references, hash, length;
    char text[];
};

struct php_function {
    uint8_t type;
    const struct php_string *name; // NULL for the code of a file
};

struct php_frame {
    const void *instruction, *pending_call, *result;
    const struct php_function *function;
};

// This much of a function lies further on, at a distance that depends on the version.
struct php_source {
    const struct php_string *file;
    uint32_t first_line;
};

struct php_observer {
    void (*begin)(const struct php_frame *frame);
    void (*end)(const struct php_frame *frame, void *result);
};

static struct {
    void (*start_modules)(void);
    void (*observe_calls)(struct php_observer (*choose)(const struct php_frame *frame));
    void (*observe_switches)(void (*observer)(void *from, void *to));
    void (*observe_new_fibers)(void (*observer)(void *fiber));
    const struct php_string *(*running_file)(void);
    const char *(*running_class)(const char **separator);
} php;

static _Thread_local void *own_fiber, *newest_fiber;

static unsigned first_line(const struct php_function *function, const struct php_string *file) {
    const struct php_string *const *words = (const void *)function;
    for (size_t index = 0; index < MAX_WORDS_BEFORE_FILE; index++)
        if (words[index] == file && &words[index] != &function->name)
            return ((const struct php_source *)&words[index])->first_line;
    return 0;
}

static void on_begin(const struct php_frame *frame) {
    struct thread *thread = script_calls_thread();
    const struct php_string *file = thread ? php.running_file() : NULL;
    if (!file)
        return;
    const struct php_function *function = frame->function;
    struct wick_site_ site = {function->name ? function->name->text : "{main}", file->text,
                              first_line(function, file)};
    const char *separator = "", *class = function->name ? php.running_class(&separator) : "";
    uint64_t key = call_stack_mix(names_site_hash(&site), names_key(class));
    if (!script_calls_know(thread, key))
        script_calls_name(thread, key, class, separator, site);
    script_calls_enter(thread, key, (uint64_t)frame, PLACES_UNORDERED);
}

static void on_end(const struct php_frame *frame, void *result) {
    (void)result;
    struct thread *thread = script_calls_thread();
    if (thread)
        script_calls_leave(thread, (uint64_t)frame);
}

static struct php_observer choose_observer(const struct php_frame *frame) {
    return frame->function->type == INTERNAL_FUNCTION ? (struct php_observer){0}
                                                      : (struct php_observer){on_begin, on_end};
}

static void on_new_fiber(void *fiber) {
    newest_fiber = fiber;
}

static void on_switch(void *from, void *to) {
    struct thread *thread = script_calls_thread();
    if (!script_calls_fiber())
        own_fiber = from;
    if (thread)
        script_calls_switch(thread, to == own_fiber ? 0 : (uint64_t)to, to == newest_fiber);
    newest_fiber = NULL;
}

// Observers can be added only while the extensions start.
HOOK static void hook_start_modules(void) {
    php.observe_calls(choose_observer);
    if (php.observe_switches)
        php.observe_switches(on_switch);
    if (php.observe_new_fibers)
        php.observe_new_fibers(on_new_fiber);
    php.start_modules();
}

const char *php_start(const struct link_map *module, uint64_t key) {
    (void)key;
    const struct interpreter_import imports[] = {
        {"zend_observer_fcall_register", &php.observe_calls},
        {"zend_get_executed_filename_ex", &php.running_file},
        {"get_active_class_name", &php.running_class},
        {0}};
    if (!interpreters_import(module, imports))
        return "that needs PHP 8";
    // Fibers came with 8.1.
    php.observe_switches = symbols_find_in(module, "zend_observer_fiber_switch_register").address;
    php.observe_new_fibers = symbols_find_in(module, "zend_observer_fiber_init_register").address;
    return interpreters_hook(module, "zend_startup_modules", hook_start_modules,
                             (void *)&php.start_modules);
}
