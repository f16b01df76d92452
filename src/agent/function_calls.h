// Begins and ends the scopes and units of patched functions.
//
// Each thread lists its open calls with the places of their return addresses. Whatever shows where
// the stack now ends, be it a return, a call, a longjmp or an exception, ends the calls beyond
// that. The list decides only what is recorded, never where the program goes.
#pragma once

#include "agent/function_hooks.h"

#include <stdbool.h>

// While set, patched functions that this thread calls are not recorded.
extern _Thread_local bool function_calls_are_ignored;

// Before any other key is made for threads' exits, so that calls end before their thread does.
void function_calls_initialise(void);

// For the hooks. The first returns where the function goes on; the second puts the real return
// address back.
void *function_calls_enter(struct function_registers *registers);
void function_calls_return(struct function_registers *registers);

// An exception is leaving the innermost call that is further out than `stack_pointer`.
void function_calls_unwind(uint64_t stack_pointer);

// The thread or the process is exiting, from which no call returns.
void function_calls_end_all(void);

// In a forked child, whose recording starts outside any scope.
void function_calls_forget(void);
