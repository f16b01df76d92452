#include "agent/copy_counters.h"

#include "agent/channel.h"
#include "agent/function_hooks.h"
#include "agent/patch.h"
#include "agent/signal_hooks.h"
#include "agent/start.h"
#include "agent/symbols.h"
#include "wire/copies.h"

#include <asm/prctl.h>
#include <errno.h>
#include <signal.h>

enum {
    MAX_HELD_BLOCKS = 1 << 20,
    CHECKS_PER_CLAIM = 4, // for threads that are gone; more than one, so that they do not pile up
    NAP_NS = 50 * 1000,
};

__attribute__((used)) _Thread_local bool copy_counters_are_ready;
__attribute__((used)) void *copy_counters_originals[3];

static struct held_block {
    struct wire_copy_block *block;
    int tid;
} * held;
static _Atomic size_t held_count; // a fork at any moment finds only mapped blocks below it
static size_t next_checked;
static uint64_t *unread_counters; // for threads that can have none
static atomic_flag is_locked;
static const char *fork_refusal;

void copy_counters_attach(void);
void copy_counters_hook(void);
void copy_counters_fork_hook(void);
void copy_counters_clone_hook(void);
void copy_counters_syscall_hook(void);

// Before a fork the ready byte is cleared, so that both sides look for their counters again.
_Static_assert(SYS_clone == 56 && SYS_fork == 57 && SYS_clone3 == 435, "as the hook has them");
// clang-format off
__asm__(FUNCTION_HOOK_MACROS
        FUNCTION_HOOK("copy_counters_hook", "copy_counters_attach")
        ".macro fork_hook name, index, is_syscall\n"
        ".pushsection wick_hooks, \"ax\", @progbits\n"
        ".hidden \\name\n .globl \\name\n \\name: .cfi_startproc\n"
        ".if \\is_syscall\n"
        "  lea -56(%rdi), %eax\n cmp $1, %eax\n jbe 1f\n cmp $435, %edi\n jne 2f\n"
        ".endif\n"
        "1: mov copy_counters_are_ready@gottpoff(%rip), %rax\n movb $0, %fs:(%rax)\n"
        "2: jmp *copy_counters_originals + 8 * \\index(%rip)\n"
        ".cfi_endproc\n .popsection\n .endm\n"
        "fork_hook copy_counters_fork_hook, 0, 0\n"
        "fork_hook copy_counters_clone_hook, 1, 0\n"
        "fork_hook copy_counters_syscall_hook, 2, 1\n");
// clang-format on

void copy_counters_initialise(void) {
    static const struct {
        const char *name;
        void *hook;
    } hooks[] = {{"_Fork", copy_counters_fork_hook},
                 {"clone", copy_counters_clone_hook},
                 {"syscall", copy_counters_syscall_hook}};
    const struct link_map *libc = symbols_find("gnu_get_libc_version").module;
    for (size_t index = 0; libc && index < sizeof hooks / sizeof *hooks; index++) {
        struct symbol symbol = symbols_find_in(libc, hooks[index].name);
        if (patch_entry(symbol.address, symbol.size, hooks[index].hook,
                        &copy_counters_originals[index]))
            fork_refusal = "libc cannot be patched, so forks would go unnoticed";
    }
    signal_hooks_install(); // without them, runs that a handler abandons are reported as not exact
}

static void retire_some(void) {
    for (size_t checks = 0; checks < CHECKS_PER_CLAIM && held_count; checks++) {
        struct held_block *entry = &held[next_checked++ % held_count];
        if (SYSTEM_CALL(SYS_tkill, entry->tid, 0) != -ESRCH)
            continue;
        struct wire_copy_block *block = entry->block;
        *entry = held[--held_count];
        block->is_retired = true;
        SYSTEM_CALL(SYS_munmap, block, WIRE_COPY_BLOCK_SIZE);
    }
}

static uint64_t *find_counters(void) {
    int tid = (int)SYSTEM_CALL(SYS_gettid);
    for (size_t index = 0; index < held_count; index++)
        if (held[index].tid == tid)
            return held[index].block->counters;
    retire_some();
    if (agent_process.header->is_stopped)
        return unread_counters;
    struct wire_copy_block *block = held_count < MAX_HELD_BLOCKS ? channel_add_copy_block() : NULL;
    if (!block) {
        CHANNEL_NOTE_ONCE(WIRE_INSTRUCTIONS, "some threads' instructions are not counted: there "
                                             "was no room for their counters (see ulimit -v)");
        agent_process.header->lost_records++;
        return unread_counters;
    }
    block->tid = (uint32_t)tid;
    held[held_count] = (struct held_block){block, tid};
    held_count++;
    return block->counters;
}

// No signal can strand the lock, and a forked child clears it.
static uint64_t *claim_counters(void) {
    while (atomic_flag_test_and_set(&is_locked))
        SYSTEM_CALL(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    uint64_t *counters = find_counters();
    atomic_flag_clear(&is_locked);
    return counters;
}

__attribute__((used)) void copy_counters_attach(void) {
    uint64_t all = UINT64_MAX, blocked;
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &all, &blocked, sizeof all);
    bool is_recording = agent_ensure_started();
    SYSTEM_CALL(SYS_arch_prctl, ARCH_SET_GS, is_recording ? claim_counters() : unread_counters);
    // A child of vfork has a base of its own, but its parent's byte.
    copy_counters_are_ready =
        agent_process.status != AGENT_STARTING && SYSTEM_CALL(SYS_getpid) == agent_process.pid;
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof all);
}

const char *copy_counters_prepare(struct copy_place *place) {
    uint64_t base = 0;
    if (fork_refusal)
        return fork_refusal;
    if (SYSTEM_CALL(SYS_arch_prctl, ARCH_GET_GS, &base) < 0 || (base && !unread_counters))
        return "its counters need the gs register, which the program uses or may not set";
    if (!held)
        held = system_allocate(MAX_HELD_BLOCKS * sizeof *held);
    if (!unread_counters)
        unread_counters = system_allocate(WIRE_COPY_BLOCK_SIZE);
    if (!held || !unread_counters || !channel_has_copy_blocks())
        return "there is no room for its counters (see ulimit -f and -v)";
    place->ready_offset =
        (int32_t)((char *)&copy_counters_are_ready - (char *)__builtin_thread_pointer());
    place->attach = (uint64_t)copy_counters_hook;
    return NULL;
}

// The base must stay valid: a signal handler may have forked in the middle of a copy.
void copy_counters_restart(void) {
    if (!held || !unread_counters)
        return;
    SYSTEM_CALL(SYS_arch_prctl, ARCH_SET_GS, unread_counters);
    while (held_count)
        SYSTEM_CALL(SYS_munmap, held[--held_count].block, WIRE_COPY_BLOCK_SIZE);
    atomic_flag_clear(&is_locked);
    copy_counters_are_ready = false;
}
