// What all commands share: option parsing, --help and exit codes.
//
// A command is one file with a `run` function and a row in commands.c. Its options are static
// tables whose rows say where in a struct each value goes, so several commands can share a table.
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stddef.h>

enum {
    EXIT_USAGE = 2,
};

#define COMMAND_DEFAULT_FILE "profile.wick"

struct command;
struct option_group;

typedef void command_inspector(const struct command *command, const struct option_group *groups,
                               void *state);

struct command_example {
    const char *arguments; // what follows the command's name
    const char *purpose;   // NULL ends a list
};

struct command {
    const char *name;
    const char *usage;   // what follows the name on the usage line
    const char *summary; // one line, without a full stop
    int (*run)(const struct command *command, int argc, char **argv); // argv[0] is the name
    bool takes_program; // the first operand ends the options: the rest is a command line
    const struct command_example *examples;
    // What to do instead of an option that users know from another tool, or NULL. May be NULL.
    const char *(*explain_option)(const char *typed);

    // Set by command_inspect.
    command_inspector *inspect;
    void *inspection;
};

// Stores an option's value. Returns NULL, or else what was expected, such as "a duration".
typedef const char *option_parser(const char *text, void *value);

option_parser option_flag;     // bool; for an option without an argument
option_parser option_text;     // const char *
option_parser option_texts;    // text_array, one item each time; the caller frees `items`
option_parser option_count;    // uint64_t
option_parser option_positive; // uint64_t above zero
option_parser option_duration; // uint64_t nanoseconds
option_parser option_bytes;    // uint64_t

struct command_option {
    const char *name;     // without dashes; NULL ends a table
    char letter;          // of the short form, or 0
    const char *argument; // its name in --help, or NULL if there is none
    const char *help;     // a line, and perhaps one more for each choice
    option_parser *parse;
    size_t offset; // of the value in the group's `values`
};

// Calls `visit` with each word that the option takes, if it takes only certain ones. `value` is
// where the option's value goes, and is spoilt.
void option_visit_choices(const struct command_option *option, void *value,
                          void (*visit)(const char *word, void *state), void *state);

struct option_group {
    const char *title; // in --help; NULL ends a list of groups
    const struct command_option *options;
    void *values;
};

// Parses the options and returns the operands, which end in NULL. If the command should not go on,
// after --help or wrong usage, returns NULL and sets `status` to the exit status.
char **command_parse(const struct command *command, const struct option_group *groups, int argc,
                     char **argv, int *status);

// Shows `inspect` the command's options, which only its `run` knows, and runs nothing else.
void command_inspect(const struct command *command, command_inspector *inspect, void *state);

// Each prints a message on standard error, and returns the exit status that goes with it.
__attribute__((format(printf, 2, 3))) int command_misused(const struct command *command,
                                                          const char *format, ...);
int command_failed(const struct error *error);

// Prints one line on standard error, with anything that could steer a terminal made harmless.
__attribute__((format(printf, 1, 2))) void command_say(const char *format, ...);
