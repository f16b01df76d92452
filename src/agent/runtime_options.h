// Gives a known runtime the options that a source needs, as its process starts.
//
// This happens inside the process, not in the arguments or environment of its exec. So it does not
// matter what the runtime's file is called or who started it, the release can be asked for its
// version, and neither the program nor its children see the options.
#pragma once

#include <link.h>
#include <stdbool.h>

// Call it first, with the process's arguments.
void runtime_options_initialise(char **arguments);

// Call for each module once it is mapped, before its code runs.
void runtime_options_notice_module(const struct link_map *module);

// Whether an argument before the script starts so, where '-' and '_' count as the same.
bool runtime_options_has_argument(const char *start);

// The same for an argument that follows `option`.
bool runtime_options_has_pair(const char *option, const char *start);

// The same for a word of an environment variable.
bool runtime_options_has_word(const char *variable, const char *start);

// Has the recorder tell the user what was set.
void runtime_options_report(const char *runtime, const char *options);
