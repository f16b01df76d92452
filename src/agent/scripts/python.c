// Python's function probes become calls of the agent. Unlike a profile function they cannot be seen
// or replaced by the script, and they serve every thread.
//
// Their arguments lack the class, and give a generator the line of its last yield, so the hooks
// read the running frame instead. That ties them to 3.11, the last version to fire these probes.
#include "agent/function_hooks.h"
#include "agent/function_patches.h"
#include "agent/names.h"
#include "agent/patch.h"
#include "agent/scripts/calls.h"
#include "agent/scripts/interpreters.h"
#include "agent/scripts/python_frames.h"

enum {
    VERSION = 0x030b,
    VERSION_SHIFT = 16,
};

static _Thread_local const struct python_frame *running, *own_root;

// greenlet swaps the whole chain of frames and tells nobody. A chain is known by its root.
static void follow_switch(struct thread *thread, const struct python_frame *frame, bool is_entry) {
    const struct python_frame *expected = is_entry ? frame->caller : frame;
    if (!expected && !running && !script_calls_fiber()) {
        own_root = frame;
    } else if (expected != running || !expected) {
        const struct python_frame *root = frame;
        while (root->caller)
            root = root->caller;
        script_calls_switch(thread, root == own_root ? 0 : (uint64_t)root, !expected);
    }
    running = is_entry ? frame : frame->caller;
}

__attribute__((used)) static void on_entry(void) {
    struct thread *thread = script_calls_thread();
    const struct python_frame *frame = thread ? python_running_frame() : NULL;
    if (!frame)
        return;
    follow_switch(thread, frame, true);
    struct python_text name = python_text_open(frame->code->qualified_name);
    struct python_text file = python_text_open(frame->code->file);
    struct wick_site_ site = {name.letters, file.letters, (unsigned)frame->code->first_line};
    uint64_t key = names_site_hash(&site);
    if (!script_calls_know(thread, key))
        script_calls_name(thread, key, "", "", site);
    python_text_close(name);
    python_text_close(file);
    script_calls_enter(thread, key, (uint64_t)frame, PLACES_UNORDERED);
}

__attribute__((used)) static void on_return(void) {
    struct thread *thread = script_calls_thread();
    const struct python_frame *frame = thread ? python_running_frame() : NULL;
    if (!frame)
        return;
    follow_switch(thread, frame, false);
    script_calls_leave(thread, (uint64_t)frame);
}

void python_entry_hook(void);
void python_return_hook(void);
__asm__(FUNCTION_HOOK_MACROS FUNCTION_HOOK("python_entry_hook", "on_entry")
            FUNCTION_HOOK("python_return_hook", "on_return"));

// Until a semaphore is raised no site is reached, so a refusal halfway does no harm.
static const char *switch_on(const struct link_map *module, const struct wire_probe_site *sites,
                             size_t count) {
    unsigned roles = 0;
    for (const struct wire_probe_site *site = sites; site < sites + count; site++) {
        roles |= 1U << site->role;
        if (site->role != PROBE_LINE &&
            patch_probe((void *)(module->l_addr + site->function), site->function_size,
                        (void *)(module->l_addr + site->address),
                        site->role == PROBE_ENTRY ? python_entry_hook : python_return_hook))
            return "the code around this build's function probes cannot be patched safely";
    }
    if (roles != (1U << PROBE_ROLE_COUNT) - 1)
        return "this Python was built without USDT probes (--with-dtrace), which Debian's has";
    const char *refusal = python_frames_guard(module, sites, count);
    if (refusal)
        return refusal;
    // The entry probe is only in the loop that traces, and the line probe is what selects that.
    for (const struct wire_probe_site *site = sites; site < sites + count; site++)
        ++*(volatile uint16_t *)(module->l_addr + site->semaphore);
    return NULL;
}

const char *python_start(const struct link_map *module, uint64_t key) {
    const unsigned long *version = symbols_find_variable(module, "Py_Version");
    if (!version || *version >> VERSION_SHIFT != VERSION || !python_frames_import(module))
        return "that needs Python 3.11, and later versions show their functions in code stacks";
    struct function_list list = {0};
    if (!function_patches_ask(MESSAGE_PROBES, key, &list))
        return "the process could not get the addresses of its probes from wick";
    const char *refusal = switch_on(module, (const void *)list.functions, list.count);
    SYSTEM_CALL(SYS_munmap, list.functions, list.size);
    return refusal;
}
