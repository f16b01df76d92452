// How a hook that Julia calls all the time begins.
#pragma once

#include "agent/start.h"
#include "agent/thread.h"

// NULL if nothing is being recorded.
//
// Julia turns a stack overflow into an exception, wherever it strikes. Touching the stack first
// makes it strike before the agent has changed anything.
INSIDE_HOOK struct thread *julia_hook_thread(void) {
    __asm__ volatile("cmpb $0, -1024(%%rsp)" : : : "cc", "memory");
    return thread_for(WIRE_ANY);
}
