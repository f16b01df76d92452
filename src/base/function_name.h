// The demangled names of functions, and how a user's name or glob is compared with them.
#pragma once

#include <stdbool.h>

// Without parameters, qualifiers and ABI tags. The caller frees it.
char *function_bare_name(const char *name);

// The class or namespace that holds the function, unqualified. The caller frees it.
char *function_class_name(const char *name);

bool function_name_matches(const char *glob, const char *name, const char *bare);
