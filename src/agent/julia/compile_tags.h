// What is known of a compilation beyond its name: its method, whether and why it was compiled
// before, and the statement that would precompile it.
#pragma once

#include "agent/julia/values.h"

void julia_compile_tags_start(void);

// Tags the unit that has just begun. Only before the MethodInstance has its new code can it show
// whether it had any before.
void julia_compile_tags_write(julia_value instance, bool has_new_code);
