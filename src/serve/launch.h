// Starts the user's browser or editor, with no shell, to live on after wick.
#pragma once

#include "base/error.h"

// `words` ends in NULL, and the first is looked for in PATH. Unless the program is `quiet`, it
// shares wick's standard error. The kernel reaps it, like any child from then on.
bool launch(char *const *words, bool quiet, struct error *error);
