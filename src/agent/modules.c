// The loader calls an empty function for debuggers after each change, with its lock held. Patching
// that sees every load and unload, libc's own included, before any other library can take the
// place. Wrapping dlopen would instead change its caller, and with it $ORIGIN and RUNPATH.
#include "agent/modules.h"
#include "agent/runtime_options.h"

#include "agent/channel.h"
#include "agent/counted_functions.h"
#include "agent/function_patches.h"
#include "agent/julia/adapter.h"
#include "agent/patch.h"
#include "agent/scripts/interpreters.h"
#include "agent/start.h"
#include "agent/symbols.h"
#include "agent/thread.h"

#include <fcntl.h>
#include <string.h>

enum {
    MAX_MODULES = 16384,
    ENDBR64_SIZE = 4,
};

struct module {
    const struct link_map *map;
    uint64_t key, bias;
    bool is_present, is_announced, has_file, is_patched;
    struct function_list functions;
    struct counted_functions counted;
};

static struct module modules[MAX_MODULES];
static size_t module_count, announced_aliases;
static const char *program_path;

struct batch {
    int files[WIRE_MAX_DESCRIPTORS];
    size_t count;
};

static void send_files(struct batch *batch) {
    if (batch->count)
        channel_send(MESSAGE_FILES, 0, NULL, batch->files, batch->count);
    while (batch->count)
        SYSTEM_CALL(SYS_close, batch->files[--batch->count]);
}

static void add_module(const struct link_map *map, struct batch *batch) {
    if (module_count == MAX_MODULES) {
        CHANNEL_NOTE_ONCE(0, "some names are missing: a process has over 16,384 libraries loaded");
        return;
    }
    struct module module = {.map = map, .bias = map->l_addr, .is_present = true};
    module.has_file = strcmp(map->l_name, "linux-vdso.so.1") == 0;
    if (!module.has_file) {
        const char *path = *map->l_name ? map->l_name : program_path;
        int file = (int)SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        struct stat status = {0};
        module.has_file = SYSTEM_CALL(SYS_fstat, file, &status) == 0;
        module.key = wire_file_key(&status);
        if (file >= 0)
            batch->files[batch->count++] = file;
        else
            CHANNEL_NOTE(0, "code in ", path, " has no names: the program could not open it again");
    }
    if (agent_settings.flags & WIRE_HEAP && symbols_find_in(map, "gnu_get_libc_version").address &&
        map != symbols_find("gnu_get_libc_version").module)
        CHANNEL_NOTE(WIRE_HEAP,
                     "no heap for libraries loaded by dlmopen, which have a libc of their own");
    if (batch->count == WIRE_MAX_DESCRIPTORS)
        send_files(batch);
    modules[module_count++] = module;
}

// The table is in the list's order, so the search mostly ends where it starts.
static struct module *find_module(const struct link_map *map, size_t *position) {
    for (size_t tried = 0; tried < module_count; tried++) {
        *position = (*position + 1) % module_count;
        if (modules[*position].map == map)
            return &modules[*position];
    }
    return NULL;
}

static const struct r_debug *next_namespace(const struct r_debug *loader) {
    const struct r_debug_extended *extended = (const struct r_debug_extended *)loader;
    return loader->r_version >= 2 ? (const struct r_debug *)extended->r_next : NULL;
}

static void scan(void) {
    for (size_t index = 0; index < module_count; index++)
        modules[index].is_present = false;
    struct batch batch = {.count = 0};
    size_t position = module_count - 1;
    for (const struct r_debug *loader = symbols_loader(); loader; loader = next_namespace(loader)) {
        for (const struct link_map *map = loader->r_map; map; map = map->l_next) {
            struct module *known = find_module(map, &position);
            if (known)
                known->is_present = true;
            else
                add_module(map, &batch);
        }
    }
    send_files(&batch);
}

static void report_changes(struct ring *ring) {
    size_t kept = 0;
    for (size_t index = 0; index < module_count; index++) {
        struct module module = modules[index];
        if (ring && module.has_file && !module.is_present)
            RING_WRITE(ring, RECORD_UNLOAD, 0, module.key, module.bias);
        else if (ring && module.has_file && !module.is_announced)
            RING_WRITE(ring, RECORD_LOAD, 0, module.key, module.bias);
        if (ring && module.is_present && !module.is_announced)
            counted_functions_announce(module.counted, module.key, ring);
        module.is_announced |= ring != NULL;
        if (module.is_present) {
            modules[kept++] = module;
        } else {
            function_patches_forget(module.functions);
            counted_functions_forget(module.counted);
        }
    }
    if (kept < module_count)
        rules_forget();
    module_count = kept;
}

static void announce_aliases(struct ring *ring) {
    size_t count;
    const struct patch_alias *aliases = patch_aliases(&count);
    for (; announced_aliases < count; announced_aliases++) {
        const struct patch_alias *alias = &aliases[announced_aliases];
        RING_WRITE(ring, RECORD_ALIAS, 0, alias->start, alias->size, alias->original);
    }
}

void modules_patch(struct ring *ring) {
    for (struct module *module = modules; module < modules + module_count; module++) {
        bool is_new_file = module->has_file && module->key && !module->is_patched;
        // First, since another patch can go in front of a copy but not into one.
        if (agent_settings.flags & WIRE_INSTRUCTIONS && is_new_file)
            module->counted = counted_functions_apply(module->map, module->key, ring);
        if (agent_settings.flags & WIRE_FUNCTIONS && is_new_file)
            module->functions = function_patches_apply(module->map, module->key);
        if (!module->is_patched) {
            if (symbols_find_in(module->map, "_cgo_topofstack").address)
                unwinder_expects_go = true;
            julia_notice_module(module->map);
            runtime_options_notice_module(module->map);
            interpreters_notice_module(module->map, module->key);
        }
        module->is_patched = true;
    }
    if (ring)
        announce_aliases(ring);
}

static void on_loader_change(void) {
    for (const struct r_debug *loader = symbols_loader(); loader; loader = next_namespace(loader))
        if (loader->r_state != RT_CONSISTENT)
            return;
    if (!agent_ensure_started())
        return;
    struct thread *thread = thread_current();
    scan();
    report_changes(thread ? &thread->events : NULL);
    modules_patch(thread ? &thread->events : NULL);
}

void modules_watch(const char *program) {
    program_path = program;
    unsigned char *function = (unsigned char *)symbols_loader()->r_brk;
    size_t size = (*function == 0xf3 ? ENDBR64_SIZE : 0) + 1;
    const char *refusal = patch_entry(function, size, on_loader_change, NULL);
    if (refusal)
        CHANNEL_NOTE(0,
                     "libraries loaded by dlopen may have no names, or wrong ones: the loader "
                     "cannot be watched (",
                     refusal, ")");
}

void modules_announce(struct ring *ring, bool is_forked) {
    if (!is_forked)
        scan();
    for (size_t index = 0; index < module_count; index++)
        modules[index].is_announced = false;
    report_changes(ring);
    announced_aliases = 0;
    announce_aliases(ring);
}

void modules_notice_copy(int descriptor, uint64_t start, uint64_t size, uint64_t offset) {
    struct thread *thread = agent_ensure_started() ? thread_current() : NULL;
    struct stat status = {0};
    if (thread && SYSTEM_CALL(SYS_fstat, descriptor, &status) == 0)
        RING_WRITE(&thread->events, RECORD_CODE_COPY, 0, wire_file_key(&status), start, size,
                   offset);
}
