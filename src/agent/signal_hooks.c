#include "agent/signal_hooks.h"

#include "agent/copy_signals.h"
#include "agent/patch.h"
#include "agent/sampler.h"
#include "agent/state.h"
#include "agent/symbols.h"

static sigaction_function *libc_sigaction;

HOOK static int hook_sigaction(int number, const struct sigaction *action,
                               struct sigaction *previous) {
    if (agent_settings.flags & WIRE_INSTRUCTIONS && number != SAMPLE_SIGNAL)
        return copy_signals_set_action(libc_sigaction, number, action, previous);
    int result = libc_sigaction(number, action, previous);
    if (number == SAMPLE_SIGNAL && action)
        sampler_reclaim_signal();
    return result;
}

bool signal_hooks_install(void) {
    if (libc_sigaction)
        return true;
    struct symbol function = symbols_find("__libc_sigaction");
    return !patch_entry(function.address, function.size, hook_sigaction, (void **)&libc_sigaction);
}
