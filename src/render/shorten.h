// Ways to fit long names into a column while keeping the part that tells them apart. Each takes
// printable text and returns a copy, which the caller frees, of at most `width` columns.
#pragma once

#include <stddef.h>

// Drops the return type, template arguments and parameters, then the outer namespaces.
char *shorten_to_bare_function(const char *name, size_t width);

// The same, but a name that fits stays whole.
char *shorten_function(const char *name, size_t width);

// Keeps the end, where the file's name and the line are.
char *shorten_path(const char *path, size_t width);

// Keeps the program and, for a compiler, the optimisation level and the file being compiled.
char *shorten_command(const char *command, size_t width);
