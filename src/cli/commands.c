#include "cli/commands.h"

#include "base/suggest.h"
#include "cli/flame_picture.h"

#define EXAMPLES(...) ((const struct command_example[]){__VA_ARGS__, {0}})

const struct command commands[] = {
    {"record", "[OPTIONS] (-- COMMAND... | -p PID)",
     "Run a program, or attach to one, and record it", record_command_run, .takes_program = true,
     EXAMPLES({"-- make -j8", "CPU, waits and heap of a program and of all that it starts"},
              {"--scope llvm -- clang++ -O2 -c big.cpp", "Each pass of a compiler as a scope"},
              {"--instructions parse_number -- ./parser", "Count a function's instructions"},
              {"--with io,faults -p 1234 --duration 10s", "Attach to a server, as root"})},
    {"report", "[FILE] [OPTIONS]", "Show the findings on one screen", report_run,
     .examples = EXAMPLES({"", "The findings of profile.wick"},
                          {"--unit 4", "Those of one process or compilation"})},
    {"view", "[FILE] [OPTIONS]", "Explore a recording in the browser", view_run,
     .examples = EXAMPLES({"", "Open profile.wick"},
                          {"--no-open --port 8000", "Only serve it, for an SSH tunnel"},
                          {"cpu.pprof", "Another tool's profile"},
                          {"--diff old.wick new.wick", "What changed between two runs"})},
    {"flame", "[FILE] [-o OUT] [OPTIONS]", "Draw a flame graph, or fold stacks", flame_run,
     .examples = EXAMPLES(
         {"-o cpu.svg", "Where the CPU time went"},
         {"--of peak -o peak.svg", "Who held the memory at its peak"},
         {"--from 1s --to 1.5s -o -", "Folded stacks of half a second"},
         {"- -o perf.svg", "What 'perf script' pipes in, or another tool's profile"},
         {"--diff old.wick new.wick -o change.svg", "What grew, in red, and what shrank, in blue"}),
     .explain_option = flame_picture_explain_option},
    {"top", "[FILE] [OPTIONS]", "List the costliest source lines", top_run,
     .examples =
         EXAMPLES({"--of alloc --weight count", "The lines that allocate most often"},
                  {"--of off-cpu", "The lines that wait longest"},
                  {"heap.pprof --of alloc_space", "One kind of another tool's profile"},
                  {"--diff old.wick --fail-above 5%", "What changed; fail on a regression"})},
    {"units", "[FILE] [OPTIONS]", "List processes and compilations by size", units_run,
     .examples = EXAMPLES({"-n 5", "The five that needed the most memory"},
                          {"--sort time --name 'cc1*'", "The slowest runs of GCC"},
                          {"--diff old.wick new.wick", "The ones that grew"})},
    {"hist", "[FILE] [OPTIONS]", "Show a histogram of durations or sizes", hist_run,
     .examples = EXAMPLES({"--of alloc", "The sizes of allocations"},
                          {"--of off-cpu", "The lengths of waits"})},
    {"annotate", "[FILE] FUNC [OPTIONS]", "List a function's source and instructions, with counts",
     annotate_run,
     .examples = EXAMPLES({"parse_number", "One function, counted or sampled"},
                          {"'parse_*' --brief", "The dominant path of each that matches"})},
    {"sql", "[FILE] QUERY [OPTIONS]", "Ask a recording anything, in SQL", sql_run,
     .examples = EXAMPLES({"--schema", "The tables and their columns"},
                          {"'SELECT kind, sum(count) FROM events GROUP BY 1'", "Events by kind"},
                          {"--json 'SELECT * FROM units'", "An answer for a script"},
                          {"run.wick < question.sql", "A query from a file"})},
    {"export", "[FILE] --format FORMAT -o OUT [OPTIONS]",
     "Write a recording as a web page, or for another tool", export_run,
     .examples =
         EXAMPLES({"--format html -o profile.html", "The viewer, in a page to send"},
                  {"--format pprof --of alloc -o alloc.pb.gz", "For pprof, Pyroscope or Parca"},
                  {"--format perfetto -o trace.json", "A timeline for Perfetto"},
                  {"--format sqlite -o profile.db", "The tables of 'wick sql', as a database"})},
    {"probes", "BINARY [OPTIONS]", "List the USDT probes of a program and its libraries",
     probes_run, .examples = EXAMPLES({"python3", "What 'wick record --probe' can record of it"})},
    {"info", "[FILE] [OPTIONS]", "Show what a recording holds and lacks", info_run,
     .examples = EXAMPLES({"", "The sources, kinds and gaps of profile.wick"},
                          {"damaged.wick --salvage", "What can be read of a damaged file"})},
    {"doctor", "", "Show what this machine can record, and how to get the rest", doctor_run,
     .examples = EXAMPLES({"", "As yourself; with sudo, what root can record"})},
    {"help", "[COMMAND]", "List the commands, or the options of one", help_run,
     .examples = EXAMPLES({"record", "The same as 'wick record --help'"})},
    {0},
};

const struct command *commands_find(const char *name) {
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
}

int commands_run(int argc, char **argv) {
    const struct command *command = commands_find(argv[0]);
    if (command)
        return command->run(command, argc, argv);
    struct suggestions near = {.wanted = argv[0]};
    for (command = commands; command->name; command++)
        suggest_offer(&near, command->name);
    command_say("unknown command '%s'%s", argv[0],
                near.count ? suggest_finish(&near).text : "; 'wick help' lists the commands");
    return EXIT_USAGE;
}
