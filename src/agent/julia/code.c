// Reports what Julia's JIT compiles, and where the running task's stack is.
//
// The hooks are those through which Julia feeds its own backtraces. They are always called, unlike
// the debugger's interface, which needs a variable in the environment and copies every object.
#include "agent/julia/code.h"

#include "agent/call_stack.h"
#include "agent/code_objects.h"
#include "agent/julia/parts.h"
#include "agent/julia/print.h"
#include "agent/stack_bounds.h"
#include "agent/state.h"

#include <limits.h>
#include <string.h>

// The C++ types of those hooks' arguments: llvm::StringRef, the start of llvm::object::ObjectFile,
// and libstdc++'s std::function.
struct string_reference {
    const char *letters;
    size_t length;
};

struct object_file {
    const void *methods;
    unsigned type;
    struct string_reference bytes;
};

struct address_function {
    void *captured[2], *manage;
    uint64_t (*invoke)(const struct address_function *self, const struct string_reference *section);
};

static void (*register_object)(const struct object_file *object,
                               const struct address_function *find, void *more);
static void (*expect_code)(struct string_reference symbol, julia_value code, void *layout);
static void *(*give_stack)(size_t *size, void *task);
static void *(*current_task)(void);
static void (*task_stack)(void *task, uint64_t *active_low, uint64_t *active_high, uint64_t *low,
                          uint64_t *high);
static uint64_t find_section(const void *context, const char *section) {
    const struct address_function *find = context;
    return find->invoke(find, &(struct string_reference){section, strlen(section)});
}

HOOK static void hook_register_object(const struct object_file *object,
                                      const struct address_function *find, void *more) {
    code_object_load(object->bytes.letters, object->bytes.length, find_section, find);
    register_object(object, find, more);
}

__attribute__((noinline)) static void name_code(struct string_reference symbol, julia_value code) {
    julia_value instance = julia_code_instance(code);
    struct julia_text text;
    if (instance)
        code_object_name(symbol.letters, symbol.length,
                         julia_print_instance(julia_text_clear(&text), instance));
}

HOOK static void hook_expect_code(struct string_reference symbol, julia_value code, void *layout) {
    name_code(symbol, code);
    expect_code(symbol, code, layout);
}

HOOK static void *hook_give_stack(size_t *size, void *task) {
    void *stack = give_stack(size, task);
    call_stack_epoch++;
    return stack;
}

static struct stack_bounds find_task_stack(void) {
    struct stack_bounds bounds = {0};
    uint64_t unused;
    void *task = current_task();
    if (task)
        task_stack(task, &unused, &unused, &bounds.low, &bounds.high);
    return bounds;
}

static void report_sources(void) {
    static const char from_library[] = "/../../share/julia";
    static char folder[PATH_MAX];
    const struct link_map *module = julia_symbol(JULIA_RUNTIME, "ijl_ver_minor").module;
    size_t length = module ? strlen(module->l_name) : 0;
    while (length && module->l_name[length] != '/')
        length--;
    if (!length || length + sizeof from_library > sizeof folder)
        return;
    memcpy(folder, module->l_name, length);
    memcpy(folder + length, from_library, sizeof from_library);
    code_object_set_sources(folder);
}

static void load(enum julia_library library) {
    if (library != JULIA_CODEGEN)
        return;
    julia_hook(
        library,
        "_Z22jl_register_jit_objectRKN4llvm6object10ObjectFileESt8functionIFmRKNS_9StringRefEEE*",
        hook_register_object, &register_object, 0, "the names of compiled code");
    julia_hook(library,
               "_Z21jl_add_code_in_flightN4llvm9StringRefEP19_jl_code_instance_tRKNS_10DataLayoutE",
               hook_expect_code, &expect_code, 0, "the signatures of compiled code");
    julia_images_load();
}

static void start(void) {
    const char *feature = "quick stacks of tasks";
    report_sources();
    current_task = julia_require(JULIA_RUNTIME, "ijl_get_current_task", 0, feature);
    task_stack = julia_require(JULIA_RUNTIME, "ijl_active_task_stack", 0, feature);
    if (current_task && task_stack &&
        julia_hook(JULIA_RUNTIME, "ijl_malloc_stack", hook_give_stack, &give_stack, 0, feature))
        stack_bounds_of_task = find_task_stack;
    julia_images_start();
    julia_interpreter_start();
}

const struct julia_part julia_code_part = {.sources = WIRE_ANY, .load = load, .start = start};
