// The user's command for opening a line, such as "code -g {file}:{line}". It is split into words
// before anything is put into it, so a file's name stays inside one argument whatever it holds.
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>

struct editor {
    ARRAY(char *) words;
};

// Spaces part words, except between single or double quotes. A command without {file} gets it as a
// last word. The editor must be cleared whether or not this fails.
bool editor_parse(struct editor *editor, const char *command, struct error *error);
void editor_clear(struct editor *editor);

// `path` is absolute, so it is never taken for an option. Line 0 opens the first.
bool editor_open(const struct editor *editor, const char *path, uint64_t line, struct error *error);
