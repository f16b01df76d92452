// wick(1), made from the tables that parse the options so that the two cannot differ.
#pragma once

#include "cli/command.h"

// Prints roff on standard output. `all` ends in a row without a name.
void manual_print(const struct command *all);
