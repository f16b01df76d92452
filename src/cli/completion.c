#include "cli/completion.h"

#include "base/text.h"
#include "cli/commands.h"
#include "query/kinds.h"

#include <stdio.h>

struct line {
    int count;
    char **words;
};

struct found_option {
    const struct command_option *option;
    void *value;
};

static void offer_commands(void) {
    puts("words");
    for (const struct command *command = commands; command->name; command++)
        printf("%s\t%s\n", command->name, command->summary);
}

static void offer_options(const struct option_group *groups) {
    puts("words\n--help\tshow the options, and examples");
    for (; groups->title; groups++)
        for (const struct command_option *option = groups->options; option->name; option++)
            printf("--%s\t%.*s\n", option->name, (int)strcspn(option->help, "\n"), option->help);
}

// The option that `word` names, if it takes the next word as its value.
static struct found_option find_taker(const struct option_group *groups, const char *word) {
    for (; word[0] == '-' && word[1] && groups->title; groups++)
        for (const struct command_option *option = groups->options; option->name; option++)
            if (option->argument && (word[1] == '-' ? strcmp(word + 2, option->name) == 0
                                                    : word[1] == option->letter && !word[2]))
                return (struct found_option){option, (char *)groups->values + option->offset};
    return (struct found_option){0};
}

// A name from a recording is offered only if a shell would take it as one plain word.
static void offer_word(const char *word, void *unused) {
    (void)unused;
    if (!text_matches_any(word, (const char *[]){"*[!a-zA-Z0-9_:.-]*", NULL}))
        printf("%s\t\n", word);
}

static void offer_kinds(const struct line *line) {
    const char *path = COMMAND_DEFAULT_FILE;
    for (int index = 1; index < line->count - 1; index++)
        if (text_matches_any(line->words[index], (const char *[]){"*.wick", NULL}))
            path = line->words[index];
    struct error error;
    struct trace *trace = trace_open(path, false, &error);
    if (trace)
        kinds_visit(trace, offer_word, NULL);
    trace_close(trace);
}

static void offer_value(const struct line *line, struct found_option found) {
    const char *argument = found.option->argument;
    if (text_matches_any(argument, (const char *[]){"FILE", "OUT", "BASE", NULL})) {
        puts("files");
    } else if (strcmp(argument, "PID") == 0) {
        puts("pids");
    } else {
        puts(strcmp(argument, "SOURCES") == 0 ? "list" : "words");
        if (strcmp(argument, "KIND") == 0)
            offer_kinds(line);
        else
            option_visit_choices(found.option, found.value, offer_word, NULL);
    }
}

static void offer(const struct command *command, const struct option_group *groups, void *state) {
    const struct line *line = state;
    int last = line->count - 1;
    for (int index = 1; index <= last; index++) {
        const char *word = line->words[index];
        bool ends_options = index < last && strcmp(word, "--") == 0;
        if (command->takes_program && (ends_options || word[0] != '-')) {
            printf("command %d\n", index + 1 + ends_options);
            return;
        }
        struct found_option taker = find_taker(groups, word);
        if (taker.option && ++index == last) {
            offer_value(line, taker);
            return;
        }
    }
    if (line->words[last][0] == '-')
        offer_options(groups);
    else if (command->run == help_run)
        offer_commands();
    else
        puts("files");
}

void completion_print(int count, char **words) {
    const struct command *command = commands_find(words[0]);
    if (count == 1)
        offer_commands();
    else if (command)
        command_inspect(command, offer, &(struct line){count, words});
    else
        puts("files");
}
