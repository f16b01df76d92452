#include "record/capabilities.h"

#include "record/code/jits.h"
#include "record/launch.h"
#include "record/perf/perf.h"
#include "record/watchers.h"
#include "symbols/namer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define PERF_REMEDY "run as root, or have kernel.perf_event_paranoid set to 2 or less"

struct capability capability_found(const char *name, enum capability_state state,
                                   const char *remedy, const char *format, ...) {
    struct capability capability = {.name = name, .state = state, .remedy = remedy};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(capability.finding, sizeof capability.finding, format, arguments);
    va_end(arguments);
    return capability;
}

static struct capability probe_heap(void) {
    struct error error;
    char *agent = launch_find_agent(&error);
    if (!agent)
        return capability_found("heap", CAPABILITY_MISSING, NULL, "%s", error.message);
    int memory = memfd_create("wick", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    struct capability capability =
        memory < 0
            ? capability_found("heap", CAPABILITY_MISSING, "allow memfd_create in the sandbox",
                               "cannot make shared memory: %m")
            : capability_found("heap", CAPABILITY_AVAILABLE, NULL, "through %s", agent);
    close(memory);
    free(agent);
    return capability;
}

static long tick_rate(void) {
    struct timespec tick = {.tv_sec = 1};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return 1000000000 / (tick.tv_sec * 1000000000 + tick.tv_nsec);
}

static struct capability probe_cpu(enum perf_access access, const struct error *refusal) {
    if (access != PERF_REFUSED)
        return capability_found("cpu", CAPABILITY_AVAILABLE, NULL,
                                "through perf, at any --frequency");
    timer_t timer;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &(struct sigevent){.sigev_notify = SIGEV_NONE},
                     &timer) != 0)
        return capability_found("cpu", CAPABILITY_MISSING, PERF_REMEDY, "no CPU timer (%m), and %s",
                                refusal->message);
    timer_delete(timer);
    return capability_found("cpu", CAPABILITY_AVAILABLE, NULL,
                            "through the agent's timer, up to the kernel's %ld ticks a second",
                            tick_rate());
}

static struct capability probe_names(void) {
    const char *obstacle = namer_debuginfod_obstacle();
    return obstacle
               ? capability_found("debuginfod", CAPABILITY_LIMITED,
                                  "install debug packages instead; 'wick report' names them", "%s",
                                  obstacle)
               : capability_found("debuginfod", CAPABILITY_AVAILABLE, NULL, "with --debuginfod");
}

static struct capability probe_patching(void) {
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    char *page = mmap(NULL, WIRE_PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
    struct capability capability =
        page != MAP_FAILED && mprotect(page, WIRE_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0
            ? capability_found("patching", CAPABILITY_AVAILABLE, NULL,
                               "dlopen, exec and linked-in allocators are followed")
            : capability_found(
                  "patching", CAPABILITY_LIMITED,
                  "record outside the policy that forbids writable code",
                  "code cannot be changed (%m), so dlopen and linked-in allocators are not "
                  "followed");
    if (page != MAP_FAILED)
        munmap(page, WIRE_PAGE);
    close(file);
    return capability;
}

static struct capability probe_scripts(const struct capability *patching) {
    return capability_found("script calls", patching->state, patching->remedy, "%s",
                            patching->state == CAPABILITY_AVAILABLE
                                ? "--with calls, on Ruby, PHP 8, and Python 3.11 with USDT probes"
                                : "none, since an interpreter's code cannot be changed");
}

static struct capability probe_instructions(const struct capability *patching) {
    return capability_found("instructions", patching->state, patching->remedy, "%s",
                            patching->state == CAPABILITY_AVAILABLE
                                ? "--instructions, in programs that wick starts"
                                : "none, since a function's code cannot be changed");
}

capability_array capabilities_probe(void) {
    capability_array capabilities = {0};
    struct error refusal = {""};
    enum perf_access access = perf_probe(&refusal);
    ARRAY_PUSH(capabilities, probe_cpu(access, &refusal));
    ARRAY_PUSH(capabilities, probe_heap());
    watchers_add_capabilities(&capabilities);
    ARRAY_PUSH(capabilities,
               access == PERF_KERNEL
                   ? capability_found("kernel stacks", CAPABILITY_AVAILABLE, NULL, "in CPU samples")
                   : capability_found("kernel stacks", CAPABILITY_LIMITED,
                                      "run as root, where perf is allowed",
                                      "kernel time shows as one [kernel] frame"));
    ARRAY_PUSH(capabilities, access != PERF_REFUSED
                                 ? capability_found("static programs", CAPABILITY_AVAILABLE, NULL,
                                                    "CPU samples, but no heap")
                                 : capability_found("static programs", CAPABILITY_LIMITED, NULL,
                                                    "no stacks, since %s", refusal.message));
    ARRAY_PUSH(capabilities, jits_capability());
    struct capability patching = probe_patching();
    ARRAY_PUSH(capabilities, patching);
    ARRAY_PUSH(capabilities, probe_scripts(&patching));
    ARRAY_PUSH(capabilities, probe_instructions(&patching));
    ARRAY_PUSH(
        capabilities,
        record_clock_has_tsc()
            ? capability_found("clock", CAPABILITY_AVAILABLE, NULL, "the time stamp counter")
            : capability_found(
                  "clock", CAPABILITY_LIMITED, NULL,
                  "CLOCK_MONOTONIC, which costs more: the kernel's clock source is not tsc"));
    ARRAY_PUSH(capabilities, probe_names());
    return capabilities;
}
