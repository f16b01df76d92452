#include "record/record.h"
#include "base/quantity.h"
#include "cli/commands.h"
#include "record/probes/probe_spec.h"
#include "symbols/namer.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEFAULT_SOURCES = SOURCE_CPU | SOURCE_OFF_CPU | SOURCE_HEAP | SOURCE_SCOPES | SOURCE_GC |
                      SOURCE_DISPATCH | SOURCE_OBJECTS | SOURCE_COMPILE,
    // Out of step with whatever the program does each millisecond. A sample can cost 30
    // microseconds in a virtual machine, so 999 of them would slow the program by 3%.
    DEFAULT_FREQUENCY = 331,
    MAX_FREQUENCY = 50000,
    MIN_FILE_SIZE = 64 * 1024,
    MAX_BUFFER_SIZE = 1 << 30,
};

struct record_arguments {
    struct record_options options;
    unsigned with, only;
};

static const char *parse_sources(const char *text, void *value) {
    for (size_t length;; text += length + 1) {
        length = strcspn(text, ",");
        size_t bit = 0;
        while (record_source_names[bit] && (strlen(record_source_names[bit]) != length ||
                                            strncmp(record_source_names[bit], text, length) != 0))
            bit++;
        if (!record_source_names[bit] || 1U << bit & (SOURCE_EVENTS | SOURCE_PROBES))
            return "a comma-separated list of cpu, off-cpu, heap, scopes, compile, gc, dispatch, "
                   "objects, io, faults, cross-calls, calls and instructions";
        *(unsigned *)value |= 1U << bit;
        if (!text[length])
            return NULL;
    }
}

static const char *parse_sampler(const char *text, void *value) {
    static const char *const names[] = {"auto", "perf", "agent"};
    for (enum record_sampler sampler = 0; sampler < COUNT_OF(names); sampler++) {
        if (strcmp(text, names[sampler]) == 0) {
            *(enum record_sampler *)value = sampler;
            return NULL;
        }
    }
    return "auto, perf or agent";
}

static const char *parse_frequency(const char *text, void *value) {
    return option_positive(text, value) || *(uint64_t *)value > MAX_FREQUENCY
               ? "a number from 1 to 50000"
               : NULL;
}

static const char *parse_length(const char *text, void *value) {
    return option_duration(text, value) || !*(uint64_t *)value
               ? "a duration above zero, such as 1.5s or 200ms"
               : NULL;
}

static const char *parse_size(const char *text, void *value) {
    return option_bytes(text, value) || *(uint64_t *)value < MIN_FILE_SIZE
               ? "a size of 64K or more, such as 100M"
               : NULL;
}

static const char *parse_buffer_size(const char *text, void *value) {
    const uint64_t *size = value;
    return option_bytes(text, value) || *size < WIRE_PAGE || *size > MAX_BUFFER_SIZE ||
                   *size & (*size - 1)
               ? "a power of two from 4K to 1G, such as 16M"
               : NULL;
}

static const char *parse_pid(const char *text, void *value) {
    if (*(uint64_t *)value)
        return "one process only, whose descendants are recorded with it";
    return option_positive(text, value) || *(uint64_t *)value > INT32_MAX ? "a process id" : NULL;
}

static const char *parse_probe(const char *text, void *value) {
    struct probe_spec spec;
    const char *expected = probe_spec_parse(&spec, text);
    probe_spec_clear(&spec);
    return expected ? expected : option_texts(text, value);
}

static const char *parse_scope(const char *text, void *value) {
    return function_rules_add(value, text, MAKES_SCOPE);
}

static const char *parse_unit(const char *text, void *value) {
    return function_rules_add(value, text, MAKES_UNIT);
}

static const char *parse_counted(const char *text, void *value) {
    return function_rules_add_glob(value, text);
}

#define FIELD(name) offsetof(struct record_arguments, name)

static const struct command_option options[] = {
    {"output", 'o', "FILE", "where to write (default profile.wick)", option_text,
     FIELD(options.output)},
    {"pid", 'p', "PID", "attach to this running process, in place of a command", parse_pid,
     FIELD(options.pid)},
    {"with", 0, "SOURCES", "record these as well as the default sources", parse_sources,
     FIELD(with)},
    {"only", 0, "SOURCES", "record these alone, as in cpu,heap,scopes", parse_sources, FIELD(only)},
    {"scope", 0, "FUNC", "make each call a scope: GLOB[:name=str(arg0)], gcc or llvm", parse_scope,
     FIELD(options.functions)},
    {"unit", 0, "FUNC", "make each call a unit: GLOB[:name=str(arg0)]", parse_unit,
     FIELD(options.functions)},
    {"instructions", 0, "FUNC", "count each instruction and branch of the functions that match",
     parse_counted, FIELD(options.counted)},
    {"probe", 0, "SPEC", "record each hit: usdt:PROVIDER:NAME, func:NAME or tracepoint:GROUP:NAME",
     parse_probe, FIELD(options.probes)},
    {"event", 0, "NAME", "sample a perf counter, such as cycles or cache-misses", option_texts,
     FIELD(options.events)},
    {"frequency", 0, "HZ", "samples per second of CPU time (default 331)", parse_frequency,
     FIELD(options.frequency)},
    {"sampler", 0, "NAME", "perf, agent, or auto: perf where it is allowed", parse_sampler,
     FIELD(options.sampler)},
    {"delay", 0, "T", "start recording this long after the program", option_duration,
     FIELD(options.delay)},
    {"duration", 0, "T", "stop recording after this long; the program runs on", parse_length,
     FIELD(options.duration)},
    {"max-size", 0, "BYTES", "stop recording before the file is this large", parse_size,
     FIELD(options.max_size)},
    {"buffer-size", 0, "BYTES", "of the kernel's buffer for each source and CPU", parse_buffer_size,
     FIELD(options.buffer_size)},
    {"internals", 0, NULL, "follow allocations and calls into a runtime's own compiler",
     option_flag, FIELD(options.internals)},
    {"no-runtime-options", 0, NULL, "set no option of Node, Java, Python or another runtime",
     option_flag, FIELD(options.keeps_runtime_options)},
    {"embed-sources", 0, NULL, "store the source files in the recording", option_flag,
     FIELD(options.embeds_sources)},
    {"debuginfod", 0, NULL, "fetch missing debug files from DEBUGINFOD_URLS", option_flag,
     FIELD(options.debuginfod)},
    {0},
};

static void say(const char *line) {
    command_say("%s", line);
}

static void summarise(const struct record_options *given, const struct record_result *result) {
    const struct {
        uint64_t count;
        const char *one, *many;
    } totals[] = {
        {result->processes, "process", "processes"},
        {result->compilations, "compilation", "compilations"},
        {result->samples, "CPU sample", "CPU samples"},
        {result->allocations, "allocation", "allocations"},
        {result->region_allocations, "allocation in regions", "allocations in regions"},
        {result->misuses, "misuse of wick.h", "misuses of wick.h"},
    };
    char text[COUNT_OF(totals) * 64] = "";
    for (size_t row = 0, length = 0; row < COUNT_OF(totals); row++)
        if (totals[row].count)
            length += (size_t)snprintf(text + length, sizeof text - length, "%s %s %s",
                                       length ? "," : ":",
                                       quantity_format(totals[row].count, QUANTITY_COUNT).text,
                                       totals[row].count == 1 ? totals[row].one : totals[row].many);
    command_say("wrote %s (%s)%s", given->output,
                quantity_format(result->size, QUANTITY_BYTES).text, text);
}

// With standard error closed, the recording could get its number and then wick's messages.
static void occupy_standard_descriptors(void) {
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

static void say_left_out(uint64_t count, const char *reason) {
    if (count)
        command_say("left out %s source file%s that %s",
                    quantity_format(count, QUANTITY_COUNT).text, count == 1 ? "" : "s", reason);
}

static void summarise_embedding(const struct embedding *embedding) {
    command_say("embedded %s source file%s",
                quantity_format(embedding->stored, QUANTITY_COUNT).text,
                embedding->stored == 1 ? "" : "s");
    say_left_out(embedding->changed, "changed or went during the run");
    say_left_out(embedding->closed, "the program's user may not read");
    say_left_out(embedding->without_room, "--max-size has no room for");
}

static int run(const struct command *command, struct record_arguments *arguments) {
    struct record_options *given = &arguments->options;
    if (!*given->command && !given->pid)
        return command_misused(command, "no command to record, and no -p");
    if (*given->command && given->pid)
        return command_misused(command, "give -p or a command, not both; --duration sets how long");
    if (strcmp(given->output, "-") == 0)
        return command_misused(command,
                               "standard output is the program's: give -o a file or a named pipe");
    if ((arguments->only | arguments->with) & SOURCE_INSTRUCTIONS && !given->counted.count)
        return command_misused(command, "the source instructions needs --instructions FUNC");
    struct stat status;
    if (given->embeds_sources && stat(given->output, &status) == 0 && !S_ISREG(status.st_mode))
        return command_misused(command, "--embed-sources needs -o to be a regular file");
    if (given->debuginfod && namer_debuginfod_obstacle()) {
        command_say("cannot use --debuginfod: %s", namer_debuginfod_obstacle());
        return EXIT_FAILURE;
    }
    given->required_sources =
        arguments->only | arguments->with | (given->functions.count ? SOURCE_SCOPES : 0) |
        (given->counted.count ? SOURCE_INSTRUCTIONS : 0) |
        (given->events.count ? SOURCE_EVENTS : 0) | (given->probes.count ? SOURCE_PROBES : 0);
    given->sources = (arguments->only ? 0 : DEFAULT_SOURCES) | given->required_sources;

    occupy_standard_descriptors();
    struct record_result result;
    struct error error;
    if (!record_run(given, &result, &error)) {
        command_failed(&error);
        return result.exit_status ? result.exit_status : EXIT_FAILURE;
    }
    if (given->embeds_sources)
        summarise_embedding(&result.embedding);
    summarise(given, &result);
    return result.exit_status;
}

int record_command_run(const struct command *command, int argc, char **argv) {
    struct record_arguments arguments = {
        .options = {.output = COMMAND_DEFAULT_FILE, .frequency = DEFAULT_FREQUENCY, .say = say}};
    const struct option_group groups[] = {{"Options", options, &arguments}, {0}};
    int status;
    arguments.options.command = command_parse(command, groups, argc, argv, &status);
    if (arguments.options.command)
        status = run(command, &arguments);
    free(arguments.options.events.items);
    free(arguments.options.probes.items);
    function_rules_clear(&arguments.options.functions);
    function_rules_clear(&arguments.options.counted);
    return status;
}
