#include "cli/command.h"

#include "base/text.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    HELP_CODE = 'h',
    FIRST_LONG_CODE = 256, // getopt's code of the option in row 0, when it is spelled out
};

struct bound_option {
    const struct command_option *option;
    void *value;
};

// The groups, in the forms that getopt_long wants.
struct option_index {
    ARRAY(struct bound_option) rows;
    ARRAY(struct option) names;
    ARRAY(char) letters;
};

void command_say(const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *printable = text_printable(message);
    fprintf(stderr, "wick: %s\n", printable);
    free(printable);
}

int command_failed(const struct error *error) {
    command_say("%s", error->message);
    return EXIT_FAILURE;
}

int command_misused(const struct command *command, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    command_say("%s", message);
    fprintf(stderr, "Usage: wick %s %s\nTry 'wick %s --help'.\n", command->name, command->usage,
            command->name);
    return EXIT_USAGE;
}

static void print_option(const struct command_option *option) {
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s", option->name);
    if (option->argument)
        width += printf(" %s", option->argument);
    if (width + 2 > COMMAND_HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", COMMAND_HELP_COLUMN - width, "", option->help);
}

static void print_help(const struct command *command, const struct option_group *groups) {
    printf("Usage: wick %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    for (; groups->title; groups++) {
        printf("\n%s:\n", groups->title);
        for (const struct command_option *option = groups->options; option->name; option++)
            print_option(option);
    }
}

static void index_option(struct option_index *index, const struct command_option *option,
                         void *values) {
    ARRAY_PUSH(index->names, {option->name, option->argument ? required_argument : no_argument,
                              NULL, FIRST_LONG_CODE + (int)index->rows.count});
    ARRAY_PUSH(index->rows, {option, (char *)values + option->offset});
    if (option->letter)
        ARRAY_PUSH(index->letters, option->letter);
    if (option->letter && option->argument)
        ARRAY_PUSH(index->letters, ':');
}

static struct option_index index_groups(const struct command *command,
                                        const struct option_group *groups) {
    struct option_index index = {0};
    for (const char *mode = command->takes_program ? "+:h" : ":h"; *mode; mode++)
        ARRAY_PUSH(index.letters, *mode);
    for (; groups->title; groups++)
        for (const struct command_option *option = groups->options; option->name; option++)
            index_option(&index, option, groups->values);
    ARRAY_PUSH(index.names, {"help", no_argument, NULL, HELP_CODE});
    ARRAY_PUSH(index.names, {0});
    ARRAY_PUSH(index.letters, '\0');
    return index;
}

static const struct bound_option *find_option(const struct option_index *index, int code) {
    for (size_t row = 0; code && row < index->rows.count; row++)
        if (code == index->rows.items[row].option->letter || code == FIRST_LONG_CODE + (int)row)
            return &index->rows.items[row];
    return NULL;
}

// `code` is what getopt_long returned, and `word` the argument that it read last.
static int apply_option(const struct command *command, const struct option_index *index, int code,
                        const char *word) {
    const struct bound_option *row = find_option(index, code == ':' || code == '?' ? optopt : code);
    if (!row && optopt)
        return command_misused(command, "unknown option -%c", optopt);
    if (!row)
        return command_misused(command, "unknown or ambiguous option %s", word);
    const struct command_option *option = row->option;
    if (code == ':')
        return command_misused(command, "--%s needs a value: %s", option->name, option->argument);
    if (code == '?')
        return command_misused(command, "--%s takes no value", option->name);
    const char *expected = option->parse(optarg, row->value);
    if (expected)
        return command_misused(command, "--%s needs %s, not '%s'", option->name, expected, optarg);
    return EXIT_SUCCESS;
}

char **command_parse(const struct command *command, const struct option_group *groups, int argc,
                     char **argv, int *status) {
    struct option_index index = index_groups(command, groups);
    *status = EXIT_SUCCESS;
    optind = 0; // makes glibc forget any earlier parse
    int code;
    do {
        code = getopt_long(argc, argv, index.letters.items, index.names.items, NULL);
        if (code == HELP_CODE)
            print_help(command, groups);
        else if (code != -1)
            *status = apply_option(command, &index, code, argv[optind - 1]);
    } while (code != -1 && code != HELP_CODE && *status == EXIT_SUCCESS);
    free(index.rows.items);
    free(index.names.items);
    free(index.letters.items);
    return code == -1 ? argv + optind : NULL;
}
