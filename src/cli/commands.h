// The table of commands, and their `run` functions, each in the file of its name.
#pragma once

#include "cli/command.h"

extern const struct command commands[]; // ends in a row without a name

// NULL if there is none.
const struct command *commands_find(const char *name);

// Runs the command that argv[0] names. Returns the exit status.
int commands_run(int argc, char **argv);

int record_command_run(const struct command *command, int argc, char **argv);
int report_run(const struct command *command, int argc, char **argv);
int view_run(const struct command *command, int argc, char **argv);
int flame_run(const struct command *command, int argc, char **argv);
int top_run(const struct command *command, int argc, char **argv);
int units_run(const struct command *command, int argc, char **argv);
int hist_run(const struct command *command, int argc, char **argv);
int annotate_run(const struct command *command, int argc, char **argv);
int sql_run(const struct command *command, int argc, char **argv);
int export_run(const struct command *command, int argc, char **argv);
int probes_run(const struct command *command, int argc, char **argv);
int info_run(const struct command *command, int argc, char **argv);
int doctor_run(const struct command *command, int argc, char **argv);
int help_run(const struct command *command, int argc, char **argv);
