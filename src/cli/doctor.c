#include "cli/commands.h"
#include "record/capabilities.h"
#include "render/terminal.h"

enum {
    WIDTH_FOR_COLUMNS = 70
};

static void print_line(const struct terminal *terminal, char *lead, const char *text) {
    if (terminal_is_narrow(terminal))
        terminal_paragraph(terminal, lead, text);
    else
        printf("%s%s\n", lead, text);
    free(lead);
}

static void print_capability(const struct terminal *terminal, const struct capability *row) {
    static const char *const states[] = {"ok", "limited", "missing"};
    bool has_columns = terminal->width >= WIDTH_FOR_COLUMNS;
    if (!has_columns)
        printf("%-16s %s\n", row->name, states[row->state]);
    print_line(terminal,
               has_columns ? allocate_format("%-16s %-8s ", row->name, states[row->state])
                           : allocate_copy("  "),
               row->finding);
    if (row->remedy)
        print_line(terminal, allocate_format("%*s fix: ", has_columns ? 25 : 1, ""), row->remedy);
}

int doctor_run(const struct command *command, int argc, char **argv) {
    int status = EXIT_SUCCESS;
    char **operands = command_parse(command, &(struct option_group){0}, argc, argv, &status);
    if (!operands)
        return status;
    if (*operands)
        return command_misused(command, "unexpected argument '%s'", *operands);
    capability_array capabilities = capabilities_probe();
    struct terminal terminal = terminal_open(stdout);
    terminal.has_colour = false;
    ARRAY_EACH (row, capabilities) {
        print_capability(&terminal, row);
        if (row->state == CAPABILITY_MISSING)
            status = EXIT_FAILURE;
    }
    free(capabilities.items);
    return status;
}
