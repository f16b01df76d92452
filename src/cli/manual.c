#include "cli/manual.h"

#include <stdint.h>
#include <stdio.h>

static const char opening[] =
    ".TH WICK 1 \"\" \"wick " WICK_VERSION "\" \"User Commands\"\n"
    ".SH NAME\n"
    "wick \\- record where a program's time and memory go, and show it\n"
    ".SH SYNOPSIS\n"
    ".B wick\n"
    ".I COMMAND\n"
    ".RI [ OPTIONS ]\n"
    ".SH DESCRIPTION\n"
    ".B wick record\n"
    "runs an unmodified program and writes one file.\n"
    "The other commands tie each cost in that file to the source line that caused it.\n"
    ".PP\n"
    ".I FILE\n"
    "is\n"
    ".B profile.wick\n"
    "if it is left out, and standard input if it is\n"
    ".BR \\- .\n"
    "It may also be a profile of another tool, gzipped or not.\n"
    "Data goes to standard output; messages and progress go to standard error.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".B wick record\n"
    "exits with the program's status, or 128+N if signal N ended it.\n"
    "The other commands exit with 0, with 1 on failure, and with 2 on wrong usage.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nIf it is set, output has no colours.\n"
    ".TP\n.B COLUMNS\nThe width of tables, in place of the terminal's.\n"
    ".TP\n.B BROWSER\nThe program that shows the viewer, in place of xdg\\-open.\n"
    ".TP\n.B WICK_EDITOR\nThe command by which the viewer opens a source line.\n"
    ".TP\n.B WICK_NO_CACHE\nIf it is set, nothing is kept in $XDG_CACHE_HOME/wick or "
    "~/.cache/wick.\n"
    ".TP\n.B DEBUGINFOD_URLS\nThe servers for \\-\\-debuginfod; without that option, none is "
    "asked.\n"
    ".SH SEE ALSO\n"
    "The manual, in the folder\n"
    ".I share/doc/wick\n"
    "of the installation.\n";

// So that a dash or a quote is still one when the reader copies it into a shell.
static void print_text(const char *text) {
    static const char *const escapes[UINT8_MAX + 1] = {
        ['-'] = "\\-", ['\''] = "\\(aq", ['\\'] = "\\e", ['\n'] = "\n.br\n\\&"};
    for (; *text; text++) {
        const char *escape = escapes[(uint8_t)*text];
        fputs(escape ? escape : (char[]){*text, '\0'}, stdout);
    }
}

static void print_option(const struct command_option *option) {
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    fputs("\\fB\\-\\-", stdout);
    print_text(option->name);
    if (option->argument) {
        fputs(" \\fI", stdout);
        print_text(option->argument);
    }
    fputs("\\fR\n\\&", stdout);
    print_text(option->help);
    putchar('\n');
}

static void print_examples(const struct command *command) {
    puts(".PP\nExamples:\n.PP\n.RS\n.EX");
    for (const struct command_example *example = command->examples; example->purpose; example++) {
        fputs("# ", stdout);
        print_text(example->purpose);
        printf("\nwick %s%s", command->name, *example->arguments ? " " : "");
        print_text(example->arguments);
        putchar('\n');
    }
    puts(".EE\n.RE");
}

// The tables of options that have been printed, each with the command that it stands under.
struct printed_group {
    const struct command_option *options;
    const char *command;
};
typedef ARRAY(struct printed_group) printed_groups;

static void print_group(const struct command *command, const struct option_group *group,
                        printed_groups *printed) {
    printf(".PP\n%s:", group->title);
    ARRAY_EACH (earlier, *printed) {
        if (earlier->options == group->options) {
            printf(" as for \\fBwick %s\\fR.\n", earlier->command);
            return;
        }
    }
    putchar('\n');
    ARRAY_PUSH(*printed, {group->options, command->name});
    for (const struct command_option *option = group->options; option->name; option++)
        print_option(option);
}

static void print_command(const struct command *command, const struct option_group *groups,
                          void *printed) {
    printf(".SS wick %s%s", command->name, *command->usage ? " " : "");
    print_text(command->usage);
    putchar('\n');
    print_text(command->summary);
    puts(".");
    for (; groups->title; groups++)
        print_group(command, groups, printed);
    print_examples(command);
}

void manual_print(const struct command *all) {
    printed_groups printed = {0};
    fputs(opening, stdout);
    for (; all->name; all++)
        command_inspect(all, print_command, &printed);
    fputs(closing, stdout);
    free(printed.items);
}
