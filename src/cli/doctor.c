#include "cli/commands.h"
#include "record/capabilities.h"

#include <stdio.h>

int doctor_run(const struct command *command, int argc, char **argv) {
    static const char *const states[] = {"ok", "limited", "missing"};
    int status = EXIT_SUCCESS;
    char **operands = command_parse(command, &(struct option_group){0}, argc, argv, &status);
    if (!operands)
        return status;
    if (*operands)
        return command_misused(command, "unexpected argument '%s'", *operands);
    capability_array capabilities = capabilities_probe();
    ARRAY_EACH (row, capabilities) {
        printf("%-16s %-8s %s\n", row->name, states[row->state], row->finding);
        if (row->remedy)
            printf("%-25s fix: %s\n", "", row->remedy);
        if (row->state == CAPABILITY_MISSING)
            status = EXIT_FAILURE;
    }
    free(capabilities.items);
    return status;
}
