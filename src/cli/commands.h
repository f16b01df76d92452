// The `run` functions of the commands, each in the file of its name.
#pragma once

#include "cli/command.h"

int record_command_run(const struct command *command, int argc, char **argv);
int report_run(const struct command *command, int argc, char **argv);
int view_run(const struct command *command, int argc, char **argv);
int flame_run(const struct command *command, int argc, char **argv);
int top_run(const struct command *command, int argc, char **argv);
int units_run(const struct command *command, int argc, char **argv);
int hist_run(const struct command *command, int argc, char **argv);
int annotate_run(const struct command *command, int argc, char **argv);
int export_run(const struct command *command, int argc, char **argv);
int probes_run(const struct command *command, int argc, char **argv);
int info_run(const struct command *command, int argc, char **argv);
int doctor_run(const struct command *command, int argc, char **argv);
