#include "agent/start.h"

#include "agent/api.h"
#include "agent/channel.h"
#include "agent/copy_counters.h"
#include "agent/exec_hooks.h"
#include "agent/function_calls.h"
#include "agent/function_stubs.h"
#include "agent/heap.h"
#include "agent/heap_owners.h"
#include "agent/heap_patches.h"
#include "agent/modules.h"
#include "agent/runtime_options.h"
#include "agent/symbols.h"
#include "agent/thread.h"
#include "wire/environment.h"

#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

extern const char __start_wick_hooks[], __stop_wick_hooks[];

static bool is_configured, has_heap;
static const char *command; // the arguments, one after another, as the kernel laid them out
static size_t command_size;

static void introduce(struct ring *ring, bool is_forked) {
    uint64_t fields[] = {(uint64_t)SYSTEM_CALL(SYS_getppid), (uint64_t)__start_wick_hooks,
                         (uint64_t)__stop_wick_hooks, api_last_handle(), (uint64_t)agent_pauses};
    ring_write(ring, RECORD_PROCESS, is_forked, fields, 5, command, command_size);
    modules_announce(ring, is_forked);
    function_stubs_announce(ring);
}

static void start_recording(bool is_forked) {
    agent_process.pid = (int)SYSTEM_CALL(SYS_getpid);
    struct thread *thread = channel_open() ? thread_claim() : NULL;
    if (!thread) {
        if (agent_process.header)
            CHANNEL_NOTE(0, "a process was not recorded: it could not map its shared memory");
        agent_turn_off();
        return;
    }
    agent_process.status = AGENT_RECORDING;
    introduce(&thread->events, is_forked);
    thread_begin(thread);
    if (!is_forked)
        modules_patch(&thread->events);
    agent_process.records_heap = (has_heap || heap_owners.count) && agent_is_recording();
    agent_process.has_quick_heap = agent_process.records_heap && agent_settings.flags & WIRE_HEAP &&
                                   heap_is_glibc && !agent_settings.first_stamp;
    agent_process.has_quick_scopes = agent_settings.flags & WIRE_SCOPES &&
                                     agent_settings.flags & WIRE_TSC && agent_is_recording();
}

void agent_restart(void) {
    enum agent_status expected = AGENT_UNSTARTED;
    if (!is_configured ||
        !atomic_compare_exchange_strong(&agent_process.status, &expected, AGENT_STARTING))
        return;
    threads_forget(heap_calls.is_inside || function_calls_are_ignored);
    function_calls_forget();
    copy_counters_restart();
    agent_settings.exec_pid = 0;
    start_recording(true);
}

static void on_fork_child(void) {
    // A counted function of libc may have run first, and started the agent.
    if (agent_process.pid == SYSTEM_CALL(SYS_getpid))
        return;
    // For a kernel that did not wipe the page.
    agent_turn_off();
    agent_process.has_threads = false;
    agent_process.status = AGENT_UNSTARTED;
    agent_restart();
}

// Go starts its children by a raw system call, so they can find the agent only in its environment.
static bool is_go_program(void) {
    return symbols_find_in(symbols_loader()->r_map, "_cgo_topofstack").address;
}

static void hide_from_environment(char **environment) {
    const char *path = symbols_agent_module()->l_name;
    char *space = system_allocate(environment_space(environment, path));
    if (space)
        environment_remove_agent(environment, path, space);
}

static void remember_command(int count, char **arguments) {
    command = count ? arguments[0] : "";
    for (int index = 0; index < count && arguments[index] == command + command_size; index++)
        command_size += strlen(arguments[index]) + 1;
    if (command_size > WIRE_MAX_COMMAND)
        command_size = WIRE_MAX_COMMAND;
}

// This runs before every other constructor, libc's included.
__attribute__((constructor)) static void on_load(int count, char **arguments, char **environment) {
    agent_process.status = AGENT_OFF;
    if (!environment_read_settings(environment, &agent_settings))
        return;
    if (!environ)
        environ = environment; // an allocator reads its options when it is first called
    struct symbol clock = symbols_find("__vdso_clock_gettime");
    if (clock.address)
        agent_clock_gettime = clock.address;
    remember_command(count, arguments);
    runtime_options_initialise(arguments);
    if (agent_settings.flags & WIRE_FUNCTIONS)
        function_calls_initialise();
    if (agent_settings.flags & WIRE_INSTRUCTIONS)
        copy_counters_initialise();
    threads_initialise();

    // Where the loader was run by name, /proc shows the loader and not the program.
    modules_watch(getauxval(AT_BASE) ? "/proc/self/exe" : (const char *)getauxval(AT_EXECFN));
    if (exec_hooks_install() && !is_go_program())
        hide_from_environment(environment);
    has_heap = agent_settings.flags & WIRE_HEAP && heap_patches_install(command);

    SYSTEM_CALL(SYS_madvise, &agent_process, sizeof agent_process, MADV_WIPEONFORK);
    pthread_atfork(NULL, NULL, on_fork_child);
    is_configured = true;
    start_recording(false);
}

__attribute__((destructor)) static void on_exit_handlers(void) {
    struct thread *thread = agent_is_recording() ? thread_current() : NULL;
    if (!thread)
        return;
    function_calls_end_all();
    thread_report_name(thread);
    ring_write(&thread->events, RECORD_EXIT, 0, NULL, 0, NULL, 0);
}
