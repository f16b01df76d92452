#include "stepping.h"

#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

uint64_t call_stepping(uint64_t argument, uint64_t (*function)(uint64_t)); // in functions.S
extern uint64_t stepping_base;

static stepping_watcher *current_watcher;
static void *current_context;
static sigjmp_buf abandoned;

static void on_trap(int number, siginfo_t *information, void *context) {
    (void)number, (void)information;
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (!current_watcher(current_context, (uint64_t)registers[REG_RIP],
                         (uint64_t)registers[REG_RSP] - stepping_base))
        siglongjmp(abandoned, 1);
}

uint64_t stepping_run(uint64_t (*function)(uint64_t), uint64_t argument, stepping_watcher *watcher,
                      void *context) {
    current_watcher = watcher;
    current_context = context;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    if (sigsetjmp(abandoned, true))
        return 0;
    return call_stepping(argument, function);
}
