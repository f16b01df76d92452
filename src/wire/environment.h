// Puts the agent into a program's environment, and takes it out again once it is loaded. The
// program then sees the environment that it was given, and each exec adds the agent afresh.
#pragma once

#include "wire/wire.h"

// The bytes that environment_add_agent needs. NULL is an empty environment.
size_t environment_space(char *const *environment, const char *agent_path);

// Builds the new environment in `space`, which is aligned for pointers. One that already names a
// recorder is returned as it is, so the inner of two nested recordings gets the program.
char *const *environment_add_agent(char *const *environment, const char *agent_path,
                                   const struct wire_settings *settings, void *space);

bool environment_read_settings(char *const *environment, struct wire_settings *settings);

// Edits the process's initial array in place. Restored values go to `space`, of environment_space
// bytes, because sanitizers read the original strings through /proc.
void environment_remove_agent(char **environment, const char *agent_path, char *space);
