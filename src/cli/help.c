#include "cli/commands.h"
#include "cli/manual.h"
#include "cli/usage.h"

static const struct command_option options[] = {
    {"man", 0, NULL, "print the manual page, as roff", option_flag, 0}, {0}};

int help_run(const struct command *command, int argc, char **argv) {
    bool wants_manual = false;
    int status;
    const struct option_group groups[] = {{"Options", options, &wants_manual}, {0}};
    char **operands = command_parse(command, groups, argc, argv, &status);
    if (!operands)
        return status;
    if (operands[0] && (operands[1] || wants_manual))
        return command_misused(command, "unexpected argument '%s'", operands[!wants_manual]);
    if (operands[0])
        return commands_run(2, (char *[]){operands[0], "--help", NULL});
    if (wants_manual)
        manual_print(commands);
    else
        usage_print_commands(stdout, commands);
    return EXIT_SUCCESS;
}
