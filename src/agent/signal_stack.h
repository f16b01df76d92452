// The kernel needs 3 KB or more of stack to deliver a signal, and a coroutine may not have that. So
// a sampled thread that has no alternate signal stack is lent one. The program is told that it has
// none, since runtimes and sanitizers set up their own only then, and free whichever they find.
#pragma once

#include "wire/system.h"

struct signal_stack {
    // Far more than a sample needs: the program's handlers with SA_ONSTACK run here too.
    _Alignas(SYSTEM_PAGE_SIZE) char bytes[256 * 1024];
};

// To the calling thread, for the rest of its life, and to the children that it forks.
void signal_stack_lend(struct signal_stack *stack);

// Whether the calling thread has been lent this one.
bool signal_stack_is_own(const struct signal_stack *stack);
