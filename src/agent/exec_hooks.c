// libc's own calls, from posix_spawn, system, popen and execvp, do not go through symbols that a
// preloaded library can replace. They all end in execve, so that is patched. The hooks may run
// between vfork and exec, where they share the parent's memory: they leave nothing behind there.
#include "agent/exec_hooks.h"

#include "agent/channel.h"
#include "agent/patch.h"
#include "agent/sampler.h"
#include "agent/state.h"
#include "agent/symbols.h"
#include "wire/environment.h"
#include "wire/program.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    STACK_SPACE = 8192 // posix_spawn's child has about 32 KB
};

// Gives the environment to use; `space` is as for environment_add_agent.
static char *const *prepare(int directory, const char *path, char *const *environment,
                            void *space) {
    const char *agent_path = symbols_agent_module()->l_name;
    enum program_kind kind = program_classify(directory, path, agent_path);
    // After a chroot, say. The loader would refuse to start the program.
    const struct link_map *decoder = symbols_find("ZydisGetVersion").module;
    if (program_takes_preload(kind) && decoder && *decoder->l_name &&
        SYSTEM_CALL(SYS_access, decoder->l_name, R_OK) != 0)
        kind = PROGRAM_AGENT_HIDDEN;
    if (kind != PROGRAM_DYNAMIC && SYSTEM_CALL(SYS_faccessat, directory, path, X_OK) == 0)
        channel_send(MESSAGE_UNFOLLOWED, kind, (const char *const[]){path, NULL}, NULL, 0);
    if (!program_takes_preload(kind) || !channel_await_recorder())
        return environment;
    struct wire_settings settings = agent_settings;
    settings.exec_pid = (uint64_t)SYSTEM_CALL(SYS_getpid);
    settings.exec_time = sampler_cpu_time();
    return environment_add_agent(environment, agent_path, &settings, space);
}

// Kept, because after a vfork nobody is left to unmap it. The thread sleeps while its child uses
// it.
static void *large_space(size_t size) {
    static _Thread_local void *space;
    static _Thread_local size_t capacity;
    if (size > capacity) {
        SYSTEM_CALL(SYS_munmap, space, capacity);
        space = system_allocate(2 * size);
        capacity = space ? 2 * size : 0;
    }
    return space;
}

HOOK static int hook_execveat(int directory, const char *path, char *const *arguments,
                              char *const *environment, int flags) {
    _Alignas(char *) char stack_space[STACK_SPACE];
    size_t size = environment_space(environment, symbols_agent_module()->l_name);
    void *space = size <= sizeof stack_space ? stack_space : large_space(size);
    if (space && path && agent_process.status != AGENT_OFF && !channel_recorder_has_left())
        environment = prepare(directory, path, environment, space);
    // Sandboxes that allow the one call do not always allow the other.
    long failure = directory == AT_FDCWD && !flags
                       ? SYSTEM_CALL(SYS_execve, path, arguments, environment)
                       : SYSTEM_CALL(SYS_execveat, directory, path, arguments, environment, flags);

    errno = (int)-failure;
    return -1;
}

HOOK static int hook_execve(const char *path, char *const *arguments, char *const *environment) {
    return hook_execveat(AT_FDCWD, path, arguments, environment, 0);
}

HOOK static int hook_fexecve(int file, char *const *arguments, char *const *environment) {
    if (file >= 0 && arguments && environment)
        return hook_execveat(file, "", arguments, environment, AT_EMPTY_PATH);
    errno = EINVAL;
    return -1;
}

bool exec_hooks_install(void) {
    static const struct {
        const char *name;
        void *hook;
    } hooks[] = {{"execve", hook_execve}, {"execveat", hook_execveat}, {"fexecve", hook_fexecve}};
    const struct link_map *libc = symbols_find("gnu_get_libc_version").module;
    for (size_t index = 0; libc && index < sizeof hooks / sizeof *hooks; index++) {
        struct symbol symbol = symbols_find_in(libc, hooks[index].name);
        const char *refusal = patch_entry(symbol.address, symbol.size, hooks[index].hook, NULL);
        if (refusal) {
            CHANNEL_NOTE(0, "children that get a new environment are not followed: ",
                         hooks[index].name, " cannot be patched (", refusal, ")");
            return false;
        }
    }
    return libc;
}
