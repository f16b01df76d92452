// Carries the agent across exec, whatever environment the program passes.
#pragma once

#include <stdbool.h>

// Returns whether every exec through libc will now be followed.
bool exec_hooks_install(void);
