#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/usage.h"

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        usage_print_commands(stderr, commands);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("wick " WICK_VERSION);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--complete") == 0 && argc > 2) {
        completion_print(argc - 2, argv + 2);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        argv[1] = "help";
    return commands_run(argc - 1, argv + 1);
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
