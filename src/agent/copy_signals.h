// Stands before the program's signal handlers, for the signals that interrupt a counting copy.
//
// The run counts as stopped there until the handler returns, so the counts are exact if it never
// does. The handler of a fault or a cancellation sees the original's address, and so may know the
// place, unwind, throw, or resume elsewhere in the function. Other handlers see the copy's: a
// runtime that preempts threads goes back to that address by ways of its own.
#pragma once

#include <signal.h>

typedef int sigaction_function(int number, const struct sigaction *action,
                               struct sigaction *previous);

// As sigaction, which `set_action` is.
int copy_signals_set_action(sigaction_function *set_action, int number,
                            const struct sigaction *action, struct sigaction *previous);
