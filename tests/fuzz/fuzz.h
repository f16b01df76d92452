// The fuzzer's targets. Each takes one input; a fault is whatever aborts or alarms a sanitizer.
#pragma once

#include "fixtures/builder.h"

struct importer;

struct fuzz_input {
    const char *path;
    int descriptor;
    // A hash of the content, from which a target takes its options, so that an input needs no bytes
    // for them and stays a file that wick reads.
    uint64_t choices;
};

// One of `count` possibilities.
static inline uint64_t fuzz_choose(struct fuzz_input *input, uint64_t count) {
    uint64_t choice = input->choices % count;
    input->choices = hash_mix(input->choices + 1);
    return choice;
}

// With no importer, the content decides.
void fuzz_import(struct fuzz_input *input, const struct importer *importer);
void fuzz_recording(struct fuzz_input *input);
void fuzz_jitdump(struct fuzz_input *input);
void fuzz_perf_map(struct fuzz_input *input);

// Changes one block, and compresses and seals it again, or no change would get past its checksum.
// Returns the new size.
size_t fuzz_mutate_recording(uint8_t *data, size_t size, size_t room, uint64_t seed);

// Puts some of the questions of wick's commands to a trace, and exports it.
void fuzz_ask(struct fuzz_input *input, const struct trace *trace);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
