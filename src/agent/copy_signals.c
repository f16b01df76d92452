#include "agent/copy_signals.h"

#include "agent/patch_copies.h"
#include "agent/state.h"
#include "wire/system.h"

#include <stdatomic.h>
#include <ucontext.h>

enum {
    CANCEL_SIGNAL = 32 // glibc's
};

// On x86-64 the kernel passes the context to every handler, with or without SA_SIGINFO.
typedef void handler_function(int number, siginfo_t *information, void *context);

static handler_function *_Atomic handlers[NSIG];

static void count_stop(const struct copy_alias *alias, int64_t change) {
    if (alias->stop_counter)
        __asm__ volatile("addq %0, %%gs:(,%1,8)"
                         :
                         : "r"(change), "r"((uint64_t)alias->stop_counter)
                         : "cc", "memory");
}

static bool sees_original(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGTRAP || number == SIGSYS || number == CANCEL_SIGNAL;
}

// A jump to a function's entry is a new call, and has its own way into the copy.
static void resume_elsewhere(uint64_t from, greg_t *registers) {
    uint64_t address = (uint64_t)registers[REG_RIP];
    struct copy_patch entry = patch_copies_entry(address);
    if (entry.size && entry.address != address && entry.address == patch_copies_entry(from).address)
        address = patch_copies_enter(address);
    const struct copy_alias *alias = patch_copies_alias(address);
    if (alias)
        count_stop(alias, -1);
    registers[REG_RIP] = (greg_t)address;
}

HOOK __attribute__((noinline)) static void
handle_in_copy(int number, siginfo_t *information, void *context, const struct copy_alias *alias) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    greg_t interrupted = registers[REG_RIP], depth = sees_original(number) ? alias->depth : 0;
    count_stop(alias, 1);
    if (sees_original(number))
        patch_copies_leave(true, (uint64_t *)&registers[REG_RIP], (uint64_t *)&registers[REG_RSP]);
    greg_t shown = registers[REG_RIP];
    if (sees_original(number) && information->si_addr == (void *)interrupted)
        information->si_addr = (void *)shown;
    handlers[number](number, information, context);
    if (registers[REG_RIP] != shown) {
        resume_elsewhere((uint64_t)shown, registers);
        return;
    }
    registers[REG_RIP] = interrupted;
    registers[REG_RSP] -= depth;
    count_stop(alias, -1);
}

HOOK static void on_signal(int number, siginfo_t *information, void *context) {
    const ucontext_t *state = context;
    const struct copy_alias *alias =
        state ? patch_copies_alias((uint64_t)state->uc_mcontext.gregs[REG_RIP]) : NULL;
    if (alias)
        handle_in_copy(number, information, context, alias);
    else
        handlers[number](number, information, context);
}

// A child of vfork has handlers of its own, but its parent's table of them.
static bool owns_handlers(void) {
    return !agent_process.pid || SYSTEM_CALL(SYS_getpid) == agent_process.pid;
}

// A signal that cannot have a handler is the only cause of failure, so nothing is ever undone.
HOOK int copy_signals_set_action(sigaction_function *set_action, int number,
                                 const struct sigaction *action, struct sigaction *previous) {
    if (number <= 0 || number >= NSIG)
        return set_action(number, action, previous);
    handler_function *replaced = handlers[number];
    struct sigaction ours;
    if (action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
        action->sa_sigaction != on_signal && owns_handlers()) {
        replaced = atomic_exchange(&handlers[number], action->sa_sigaction);
        ours = *action;
        ours.sa_sigaction = on_signal;
        action = &ours;
    }
    int result = set_action(number, action, previous);
    if (result == 0 && previous && previous->sa_sigaction == on_signal)
        previous->sa_sigaction = replaced;
    return result;
}
