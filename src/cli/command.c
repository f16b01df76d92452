#include "cli/command.h"

#include "base/progress.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/usage.h"

#include <ctype.h>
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
    progress_say(printable);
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

// A parser lists its choices in its complaint, among words that it refuses.
void option_visit_choices(const struct command_option *option, void *value,
                          void (*visit)(const char *word, void *state), void *state) {
    const char *expected = option->parse("no-such-choice", value);
    char *words = allocate_copy(expected ? expected : ""), *rest = words;
    for (char *word; (word = strsep(&rest, " ,;"));)
        if (islower((unsigned char)*word) && !strchr(word, ':') && !option->parse(word, value))
            visit(word, state);
    free(words);
}

static void offer_choice(const char *word, void *near) {
    suggest_offer(near, word);
}

static int refuse_value(const struct command *command, const struct bound_option *row,
                        const char *text, const char *expected) {
    // Of a list, the first item that is wrong.
    char *items = allocate_copy(text), *rest = items;
    struct suggestions near = {0};
    do
        near.wanted = strsep(&rest, ",");
    while (rest && !row->option->parse(near.wanted, row->value));
    option_visit_choices(row->option, row->value, offer_choice, &near);
    int status = command_misused(command, "--%s needs %s, not '%s'%s", row->option->name, expected,
                                 text, suggest_finish(&near).text);
    free(items);
    return status;
}

static int refuse_option(const struct command *command, const struct option_index *index,
                         const char *word) {
    char *typed = allocate_format("%.*s", (int)strcspn(word, "="), word);
    struct suggestions near = {.wanted = typed};
    ARRAY_EACH (row, index->rows) {
        char *name = allocate_format("--%s", row->option->name);
        suggest_offer(&near, name);
        free(name);
    }
    const char *advice = command->explain_option ? command->explain_option(typed) : NULL;
    int status = advice ? command_misused(command, "%s %s", typed, advice)
                        : command_misused(command, "unknown or ambiguous option %s%s", typed,
                                          suggest_finish(&near).text);
    free(typed);
    return status;
}

// `code` is what getopt_long returned, and `word` the argument that it read last.
static int apply_option(const struct command *command, const struct option_index *index, int code,
                        const char *word) {
    const struct bound_option *row = find_option(index, code == ':' || code == '?' ? optopt : code);
    if (!row && optopt)
        return command_misused(command, "unknown option -%c", optopt);
    if (!row)
        return refuse_option(command, index, word);
    const struct command_option *option = row->option;
    if (code == ':')
        return command_misused(command, "--%s needs a value: %s", option->name, option->argument);
    if (code == '?')
        return command_misused(command, "--%s takes no value", option->name);
    const char *expected = option->parse(optarg, row->value);
    return expected ? refuse_value(command, row, optarg, expected) : EXIT_SUCCESS;
}

char **command_parse(const struct command *command, const struct option_group *groups, int argc,
                     char **argv, int *status) {
    struct option_index index = index_groups(command, groups);
    *status = EXIT_SUCCESS;
    optind = 0; // makes glibc forget any earlier parse
    int code;
    do {
        code = getopt_long(argc, argv, index.letters.items, index.names.items, NULL);
        if (code == HELP_CODE && command->inspect)
            command->inspect(command, groups, command->inspection);
        else if (code == HELP_CODE)
            usage_print_command(command, groups);
        else if (code != -1)
            *status = apply_option(command, &index, code, argv[optind - 1]);
    } while (code != -1 && code != HELP_CODE && *status == EXIT_SUCCESS);
    free(index.rows.items);
    free(index.names.items);
    free(index.letters.items);
    return code == -1 ? argv + optind : NULL;
}

void command_inspect(const struct command *command, command_inspector *inspect, void *state) {
    struct command inspected = *command;
    inspected.inspect = inspect;
    inspected.inspection = state;
    inspected.run(&inspected, 2, (char *[]){"", "--help", NULL});
}
