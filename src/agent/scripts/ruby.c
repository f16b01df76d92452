// Ruby's method probes fire only while some event hook is installed, and they miss blocks and
// fibers. So the hook that they would need takes their place: it is called at the same points.
#include "agent/channel.h"
#include "agent/names.h"
#include "agent/scripts/calls.h"
#include "agent/scripts/interpreters.h"
#include "agent/text.h"

typedef uintptr_t ruby_value;

enum {
    EVENT_CLASS = 0x2,
    EVENT_END = 0x4,
    EVENT_CALL = 0x8,
    EVENT_RETURN = 0x10,
    EVENT_BLOCK_CALL = 0x100,
    EVENT_BLOCK_RETURN = 0x200,
    EVENT_THREAD_BEGIN = 0x400,
    EVENT_FIBER_SWITCH = 0x1000,
    ENTRIES = EVENT_CLASS | EVENT_CALL | EVENT_BLOCK_CALL,
    RETURNS = EVENT_END | EVENT_RETURN | EVENT_BLOCK_RETURN,

    HOOK_IS_SAFE = 1,
    HOOK_TAKES_EVENT = 4,
    LARGEST_CONSTANT = 8, // false and nil are not above it
    LINE_OF_MAIN = 1,
};

#define PLACE_OF_MAIN (UINT64_MAX - 1)

// The beginning of rb_trace_arg_t.
struct ruby_event {
    uint32_t type;
    uint64_t fiber;
    const struct ruby_frame *frame;
};

static struct {
    void *(*read_options)(int count, char **arguments);
    int (*run)(void *program);
    void (*add_hook)(void (*hook)(ruby_value data, struct ruby_event *event), uint32_t events,
                     ruby_value data, int flags);
    ruby_value (*path_of)(struct ruby_event *event);
    ruby_value (*line_of)(struct ruby_event *event);
    ruby_value (*method_of)(struct ruby_event *event);
    ruby_value (*class_of)(struct ruby_event *event);
    int (*list_frames)(int first, int limit, ruby_value *frames, int *lines);
    ruby_value (*label_of)(ruby_value frame);
    ruby_value (*class_name)(ruby_value class);
    ruby_value (*symbol_name)(ruby_value symbol);
    ruby_value (*global)(const char *name);
    const char *(*text_of)(volatile ruby_value *string);
    void *const *only_ractor; // NULL before Ruby 3; points to NULL once there are two
} ruby;

static _Thread_local uint64_t own_fiber;

// The collector finds the string on the caller's stack.
static const char *text_of(volatile ruby_value *string) {
    return *string > LARGEST_CONSTANT ? ruby.text_of(string) : "";
}

static ruby_value innermost_frame(void) {
    ruby_value frame = 0;
    int line;
    return ruby.list_frames(0, 1, &frame, &line) ? frame : 0;
}

// This makes a few strings, so it is not for every call. A block in a method has that method's
// label, and any other has one that says "block" already, as has the body of a define_method.
static void send_name(struct thread *thread, uint64_t key, struct wick_site_ site,
                      struct ruby_event *event) {
    ruby_value frame = innermost_frame();
    volatile ruby_value label = frame ? ruby.label_of(frame) : 0, owner = 0;
    bool says_block = text_after(text_of(&label), "block ");
    const char *separator = event->type == EVENT_BLOCK_CALL && !says_block ? "block in " : "";
    if (event->type == EVENT_CALL && says_block) {
        owner = ruby.class_name(ruby.class_of(event));
        label = ruby.symbol_name(ruby.method_of(event));
        separator = "#";
    }
    site.name = text_of(&label);
    script_calls_name(thread, key, text_of(&owner), separator, site);
}

// define_method's calls are a method's and a block's in one frame.
static uint64_t place_of(const struct ruby_event *event) {
    return (uint64_t)event->frame - !!(event->type & (EVENT_BLOCK_CALL | EVENT_BLOCK_RETURN));
}

static void enter(struct thread *thread, struct ruby_event *event) {
    volatile ruby_value path = ruby.path_of(event);
    struct wick_site_ site = {"", text_of(&path), (unsigned)(ruby.line_of(event) >> 1)};
    uint64_t key = call_stack_mix(names_site_hash(&site), event->type);
    key = call_stack_mix(call_stack_mix(key, ruby.method_of(event)), ruby.class_of(event));
    if (!script_calls_know(thread, key))
        send_name(thread, key, site, event);
    uint64_t outermost_dead =
        ruby_frames_enter(&thread->ruby_frames, event->frame, place_of(event));
    if (outermost_dead)
        script_calls_leave(thread, outermost_dead);
    script_calls_enter(thread, key, place_of(event), PLACES_DESCEND);
}

static void check_ractors(void) {
    if (ruby.only_ractor && !*ruby.only_ractor)
        CHANNEL_NOTE_ONCE(WIRE_CALLS, "only the calls of Ruby's main Ractor are recorded");
}

static void on_event(ruby_value data, struct ruby_event *event) {
    (void)data;
    struct thread *thread = script_calls_thread();
    if (!thread)
        return;
    // Ruby gives the system's thread to a new one of its own.
    if (!own_fiber || event->type == EVENT_THREAD_BEGIN)
        own_fiber = event->fiber;
    bool is_new = event->type == EVENT_THREAD_BEGIN ||
                  (event->type == EVENT_FIBER_SWITCH && !innermost_frame());
    uint64_t fiber = event->fiber == own_fiber ? 0 : event->fiber;
    if (is_new || fiber != script_calls_fiber())
        thread->ruby_frames.count = 0;
    script_calls_switch(thread, fiber, is_new);
    if (event->type & ENTRIES) {
        enter(thread, event);
    } else if (event->type & RETURNS) {
        ruby_frames_leave(&thread->ruby_frames, place_of(event));
        script_calls_leave(thread, place_of(event));
    }
    check_ractors();
}

// The machine is ready by now, and has run no file yet.
HOOK static void *hook_read_options(int count, char **arguments) {
    ruby.add_hook(on_event, ENTRIES | RETURNS | EVENT_THREAD_BEGIN | EVENT_FIBER_SWITCH, 0,
                  HOOK_IS_SAFE | HOOK_TAKES_EVENT);
    return ruby.read_options(count, arguments);
}

// The code of a file has no event, but the script's time must be somewhere.
static void enter_main(struct thread *thread) {
    volatile ruby_value path = ruby.global("$0");
    struct wick_site_ site = {"<main>", text_of(&path), LINE_OF_MAIN};
    uint64_t key = names_site_hash(&site);
    script_calls_name(thread, key, "", "", site);
    script_calls_enter(thread, key, PLACE_OF_MAIN, PLACES_DESCEND);
}

HOOK static int hook_run(void *program) {
    struct thread *thread = script_calls_thread();
    if (thread)
        enter_main(thread);
    int status = ruby.run(program);
    thread = script_calls_thread();
    if (thread)
        script_calls_leave(thread, PLACE_OF_MAIN);
    return status;
}

const char *ruby_start(const struct link_map *module, uint64_t key) {
    (void)key;
    const struct interpreter_import imports[] = {{"rb_add_event_hook2", &ruby.add_hook},
                                                 {"rb_tracearg_path", &ruby.path_of},
                                                 {"rb_tracearg_lineno", &ruby.line_of},
                                                 {"rb_tracearg_method_id", &ruby.method_of},
                                                 {"rb_tracearg_defined_class", &ruby.class_of},
                                                 {"rb_profile_frames", &ruby.list_frames},
                                                 {"rb_profile_frame_full_label", &ruby.label_of},
                                                 {"rb_class_path", &ruby.class_name},
                                                 {"rb_sym2str", &ruby.symbol_name},
                                                 {"rb_gv_get", &ruby.global},
                                                 {"rb_string_value_ptr", &ruby.text_of},
                                                 {0}};
    if (!interpreters_import(module, imports))
        return "this Ruby does not export its event hooks";
    ruby.only_ractor = symbols_find_variable(module, "ruby_single_main_ractor");
    const char *refusal = interpreters_hook(module, "ruby_run_node", hook_run, (void *)&ruby.run);
    return refusal ? refusal
                   : interpreters_hook(module, "ruby_options", hook_read_options,
                                       (void *)&ruby.read_options);
}
