// Chooses the functions whose machine code the file stores, and writes them as it is finished.
//
// Every counted function is stored. Then come the sampled ones, the hottest first, while an
// allowance lasts that grows with the samples; "Stored code" in docs/instructions.md has the rule.
#pragma once

#include "record/code/kept_function.h"

struct process;
struct recording;

// A zeroed one keeps nothing.
struct kept_code {
    ARRAY(struct kept_function *) functions;
    struct map by_location;    // of generated code that is in no object
    struct map early_samples;  // by location, in code that is not listed yet
    uint64_t samples;          // of the CPU
    uint64_t held_bytes;       // of code that was read before the choice
    ARRAY(struct unconfirmed { // see kept_code_read_process
        struct process *process;
        struct kept_function *function;
        uint64_t time;
    })
    unconfirmed;
};

// Has a function stored as counted, whether or not it runs. `ranges` are as the module's file has
// them, the entry's first; with none, they are found from `entry`. It may be called again for
// another process.
void kept_code_add_counted(struct recording *recording, struct module *module, uint64_t entry,
                           const struct code_extent *ranges, size_t range_count);

// Call for each CPU sample, once its stack has been made from these frames.
void kept_code_add_sample(struct process *process, const uint64_t *frames, size_t count);

// Generated code that is in no object.
struct kept_function *kept_code_add_generated(struct kept_code *kept, uint64_t start,
                                              uint64_t size);
void kept_code_add_location(struct kept_code *kept, struct kept_function *function,
                            uint32_t location);

// Whether the function's code is to be taken now. It says so once.
bool kept_code_wants(struct kept_code *kept, struct kept_function *function);

// Takes the function's code from the process's memory. The process is ahead of the merge and may
// have replaced it, so the bytes count only once the merge has passed this moment with the same
// function still there.
bool kept_code_read_process(struct process *process, struct kept_function *function);
void kept_code_end_process(struct process *process);

// The rule, by the samples so far: whether a function has enough, and the bytes that all may take.
bool kept_code_is_hot(const struct kept_code *kept, const struct kept_function *function);
uint64_t kept_code_allowance(const struct kept_code *kept);

// Call last before the writer finishes.
void kept_code_write(struct recording *recording);

// Call once the naming thread has stopped.
void kept_code_clear(struct kept_code *kept);
