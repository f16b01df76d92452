#include "cli/commands.h"

#include <stdio.h>

static int help_run(const struct command *command, int argc, char **argv);

static const struct command commands[] = {
    {"record", "[OPTIONS] (-- COMMAND... | -p PID)",
     "Run a program, or attach to one, and record it", record_command_run, true},
    {"report", "[FILE] [OPTIONS]", "Show the findings on one screen", report_run, false},
    {"view", "[FILE] [OPTIONS]", "Explore a recording in the browser", view_run, false},
    {"flame", "[FILE] [-o OUT] [OPTIONS]", "Draw a flame graph, or fold stacks", flame_run, false},
    {"top", "[FILE] [OPTIONS]", "List the costliest source lines", top_run, false},
    {"units", "[FILE] [OPTIONS]", "List processes and compilations by size", units_run, false},
    {"hist", "[FILE] [OPTIONS]", "Show a histogram of durations or sizes", hist_run, false},
    {"annotate", "[FILE] FUNC [OPTIONS]", "List a function's source and instructions, with counts",
     annotate_run, false},
    {"export", "[FILE] --format FORMAT -o OUT [OPTIONS]",
     "Write a recording as a web page, or for another tool", export_run, false},
    {"probes", "BINARY [OPTIONS]", "List the USDT probes of a program and its libraries",
     probes_run, false},
    {"info", "[FILE] [OPTIONS]", "Show what a recording holds and lacks", info_run, false},
    {"doctor", "", "Show what this machine can record, and how to get the rest", doctor_run, false},
    {"help", "[COMMAND]", "List the commands, or the options of one", help_run, false},
};

static const struct command *find_command(const char *name) {
    for (size_t row = 0; row < COUNT_OF(commands); row++)
        if (strcmp(commands[row].name, name) == 0)
            return &commands[row];
    return NULL;
}

static void print_commands(FILE *stream) {
    fputs("Usage: wick COMMAND [OPTIONS]\n\n"
          "Records where a program's time and memory go, and shows it.\n\nCommands:\n",
          stream);
    for (size_t row = 0; row < COUNT_OF(commands); row++)
        fprintf(stream, "  %-10s%s\n", commands[row].name, commands[row].summary);
    fputs("\nStart with 'wick record -- PROGRAM', then 'wick report'.\n", stream);
}

static int run_command(int argc, char **argv) {
    const struct command *command = find_command(argv[0]);
    if (command)
        return command->run(command, argc, argv);
    command_say("unknown command '%s'; 'wick help' lists the commands", argv[0]);
    return EXIT_USAGE;
}

static int help_run(const struct command *command, int argc, char **argv) {
    if (argc > 2)
        return command_misused(command, "unexpected argument '%s'", argv[2]);
    if (argc == 2 && argv[1][0] != '-')
        return run_command(2, (char *[]){argv[1], "--help", NULL});
    print_commands(stdout);
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("wick " WICK_VERSION);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        argv[1] = "help";
    return run_command(argc - 1, argv + 1);
}

int main(int argc, char **argv) {
    int status = dispatch(argc, argv);
    // A full disk shows only when the buffer is written, which may be as late as here.
    if (fflush(stdout) != 0 || ferror(stdout)) {
        command_say("cannot write to standard output: %m");
        return EXIT_FAILURE;
    }
    return status;
}
