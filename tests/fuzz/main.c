// All targets in one libFuzzer program, which spares a link for each: wick-fuzz --TARGET
// [OPTION...]
#include "formats/importer.h"
#include "fuzz.h"

#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

static const struct target {
    const char *option;
    const struct importer *importer;
    void (*run)(struct fuzz_input *input); // or NULL to import
} targets[] = {
    {"--folded", &folded_importer, NULL},
    {"--perf-script", &perf_script_importer, NULL},
    {"--dtrace", &dtrace_importer, NULL},
    {"--bpftrace", &bpftrace_importer, NULL},
    {"--bpftrace-json", &bpftrace_json_importer, NULL},
    {"--trace-events", &json_importer, NULL},
    {"--cpuprofile", &json_importer, NULL},
    {"--speedscope", &json_importer, NULL},
    {"--pprof", &pprof_importer, NULL},
    {"--any", NULL, NULL}, // recognition, gzip and UTF-16
    {"--recording", NULL, fuzz_recording},
    {"--jitdump", NULL, fuzz_jitdump},
    {"--perf-map", NULL, fuzz_perf_map},
};

static const struct target *target;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

// libFuzzer leaves alone the options that start with two dashes.
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    unsetenv("DEBUGINFOD_URLS");
    for (size_t row = 0; *argc > 1 && row < COUNT_OF(targets); row++)
        if (strcmp((*argv)[1], targets[row].option) == 0)
            target = &targets[row];
    if (target)
        return 0;
    fputs("the first argument must be one of:", stderr);
    for (size_t row = 0; row < COUNT_OF(targets); row++)
        fprintf(stderr, " %s", targets[row].option);
    fputc('\n', stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct memory_file file = memory_file_of((byte_array){(uint8_t *)data, size, size});
    struct fuzz_input input = {file.path, file.descriptor, XXH3_64bits(data, size)};
    if (target->run)
        target->run(&input);
    else
        fuzz_import(&input, target->importer);
    close(file.descriptor);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return target->run == fuzz_recording ? fuzz_mutate_recording(data, size, room, seed)
                                         : LLVMFuzzerMutate(data, size, room);
}
