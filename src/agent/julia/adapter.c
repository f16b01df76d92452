#include "agent/julia/adapter.h"

#include "agent/channel.h"
#include "agent/julia/code.h"
#include "agent/julia/library.h"
#include "agent/julia/parts.h"
#include "agent/julia/values.h"
#include "agent/modules.h"
#include "agent/start.h"
#include "agent/thread.h"

static const struct julia_part *const parts[] = {
    &julia_code_part,    &julia_compile_part,  &julia_collection_part, &julia_call_part,
    &julia_convert_part, &julia_dispatch_part, &julia_object_part,     NULL};

static void (*start_threads)(void);

static bool is_wanted(const struct julia_part *part) {
    return agent_settings.flags & part->sources;
}

static void start_parts(void) {
    if (!julia_values_learn()) {
        CHANNEL_NOTE(0, "Julia's objects are laid out in an unknown way, so nothing is recorded of "
                        "its dispatch, objects, GC or compilation");
        return;
    }
    for (const struct julia_part *const *part = parts; *part; part++)
        if (is_wanted(*part) && (*part)->start)
            (*part)->start();
    if (agent_settings.flags & (WIRE_DISPATCH | WIRE_OBJECTS) &&
        !(agent_settings.flags & WIRE_COMPILE))
        CHANNEL_NOTE(0, "what Julia's compiler allocates and dispatches counts at the lines that "
                        "needed the code; add the source compile to keep it apart");
}

// Julia calls this once its system image is loaded, and before it runs any Julia code.
HOOK static void hook_start_threads(void) {
    struct thread *thread = thread_for(WIRE_ANY);
    if (thread) {
        start_parts();
        modules_patch(&thread->events);
    }
    start_threads();
}

void julia_notice_module(const struct link_map *module) {
    enum julia_library library = julia_library_adopt(module);
    if (library == JULIA_NO_LIBRARY && start_threads)
        julia_images_notice(module);
    if (library == JULIA_NO_LIBRARY)
        return;
    if (library == JULIA_RUNTIME)
        julia_hook(JULIA_RUNTIME, "jl_start_threads", hook_start_threads, &start_threads, 0,
                   "Julia's dispatch, objects, GC and compilation");
    for (const struct julia_part *const *part = parts; *part; part++)
        if (is_wanted(*part) && (*part)->load)
            (*part)->load(library);
}
