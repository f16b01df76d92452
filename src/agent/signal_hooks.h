// Sees each signal handler that is installed through libc, glibc's own included.
#pragma once

#include <stdbool.h>

// May be called again. False if libc cannot be patched.
bool signal_hooks_install(void);
