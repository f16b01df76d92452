// What --help prints, broken to the terminal's width.
#pragma once

#include "cli/command.h"

#include <stdio.h>

// `all` ends in a row without a name.
void usage_print_commands(FILE *stream, const struct command *all);

void usage_print_command(const struct command *command, const struct option_group *groups);
