#include "agent/signal_stack.h"

#include "agent/state.h"

#include <errno.h>
#include <signal.h>

static _Thread_local struct signal_stack *own;

static void fill_vacancy(void) {
    stack_t current = {0}, lent = {.ss_sp = own, .ss_size = sizeof *own};
    SYSTEM_CALL(SYS_sigaltstack, NULL, &current);
    if (current.ss_flags & SS_DISABLE)
        SYSTEM_CALL(SYS_sigaltstack, &lent, NULL);
}

void signal_stack_lend(struct signal_stack *stack) {
    if (!own)
        own = stack;
    fill_vacancy();
}

bool signal_stack_is_own(const struct signal_stack *stack) {
    return stack == own;
}

EXPORTED_HOOK int sigaltstack(const stack_t *restrict wanted, stack_t *restrict previous) {
    long result = SYSTEM_CALL(SYS_sigaltstack, wanted, previous);
    if (result < 0) {
        errno = (int)-result;
        return -1;
    }
    if (own && previous && previous->ss_sp == own)
        *previous = (stack_t){.ss_flags = SS_DISABLE};
    if (own && wanted)
        fill_vacancy();
    return 0;
}
