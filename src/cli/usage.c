#include "cli/usage.h"

#include "base/text.h"
#include "render/terminal.h"

enum {
    COMMAND_COLUMN = 12,
    OPTION_COLUMN = 26,
    NARROW_COLUMN = 10,
    NARROW_WIDTH = 70,
};

// A term, and its meaning from `column` on: on the next line if the term reaches that far.
static void print_entry(const struct terminal *terminal, const char *term, int column,
                        const char *meaning) {
    bool fits = text_width(term) + 2 <= (size_t)column;
    if (!fits)
        fprintf(terminal->stream, "%s\n", term);
    char *lines = allocate_copy(meaning), *rest = lines;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *lead = allocate_format("%-*s", column, fits && line == lines ? term : "");
        terminal_paragraph(terminal, lead, line);
        free(lead);
    }
    free(lines);
}

static struct terminal plain_terminal(FILE *stream) {
    struct terminal terminal = terminal_open(stream);
    terminal.has_colour = false;
    return terminal;
}

void usage_print_commands(FILE *stream, const struct command *all) {
    struct terminal terminal = plain_terminal(stream);
    fputs("Usage: wick COMMAND [OPTIONS]\n\n", stream);
    terminal_paragraph(&terminal, "",
                       "Records where a program's time and memory go, and shows it.");
    fputs("\nCommands:\n", stream);
    for (; all->name; all++) {
        char *term = allocate_format("  %s", all->name);
        print_entry(&terminal, term, COMMAND_COLUMN, all->summary);
        free(term);
    }
    fputc('\n', stream);
    terminal_paragraph(&terminal, "", "Start with 'wick record -- PROGRAM', then 'wick report'.");
}

static void print_option(const struct terminal *terminal, const struct command_option *option) {
    char *term = allocate_format(
        "  %s --%s%s%s", option->letter ? (char[]){'-', option->letter, ',', '\0'} : "   ",
        option->name, option->argument ? " " : "", option->argument ? option->argument : "");
    print_entry(terminal, term, terminal->width < NARROW_WIDTH ? NARROW_COLUMN : OPTION_COLUMN,
                option->help);
    free(term);
}

void usage_print_command(const struct command *command, const struct option_group *groups) {
    struct terminal terminal = plain_terminal(stdout);
    char *usage = allocate_format("wick %s %s", command->name, command->usage);
    char *summary = allocate_format("%s.", command->summary);
    terminal_paragraph(&terminal, "Usage: ", usage);
    putchar('\n');
    terminal_paragraph(&terminal, "", summary);
    free(usage);
    free(summary);
    for (; groups->title; groups++) {
        printf("\n%s:\n", groups->title);
        for (const struct command_option *option = groups->options; option->name; option++)
            print_option(&terminal, option);
    }
    puts("\nExamples:");
    // A command line is never broken, so that it can be copied.
    for (const struct command_example *example = command->examples; example->purpose; example++) {
        terminal_paragraph(&terminal, "  # ", example->purpose);
        printf("  wick %s%s%s\n", command->name, *example->arguments ? " " : "",
               example->arguments);
    }
}
