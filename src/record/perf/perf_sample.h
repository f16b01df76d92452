// One of perf's samples, taken apart, and its stack.
#pragma once

#include "record/perf/perf_unwinder.h"
#include "record/process.h"

#include <linux/perf_event.h>

// rax to rsp, rip, and r8 to r15.
#define PERF_REGISTER_MASK 0xff01ffU
// Those that outlast a call: rbx, rbp, rsp, rip, and r12 to r15.
#define PERF_KEPT_REGISTER_MASK 0xf001c2U

// It points into a ring, so it lasts only for the call that it is given to.
struct perf_sample {
    struct thread *thread;
    uint64_t time; // in the recording
    int cpu;
    uint16_t misc;            // PERF_RECORD_MISC_*
    uint64_t address, period; // where asked for
    const uint64_t *chain;    // the kernel's, innermost first, with PERF_CONTEXT_* among it
    size_t chain_length;
    const char *raw; // a tracepoint's fields
    uint32_t raw_size;
    bool has_registers;     // not if the process is a 32-bit one, or has given up its memory
    struct stack_copy copy; // its size is zero if there is none
};

// Reads the fields that follow the time.
void perf_sample_parse(struct perf_sample *sample, const struct perf_event_attr *attributes,
                       const uint64_t *words);

// The user's frames as a row of stacks, or zero if the sample has none.
uint32_t perf_sample_user_stack(const struct perf_sample *sample, bool *is_truncated);

// The addresses that it is made from, innermost first, which last until the next sample's.
size_t perf_sample_user_frames(const struct perf_sample *sample, const uint64_t **frames,
                               bool *is_truncated);

// `stack` with the sample's kernel frames inside it.
uint32_t perf_sample_add_kernel(const struct perf_sample *sample, uint32_t stack);

// The thread whose work the sample is, which is nearly always its own.
struct thread *perf_sample_payer(const struct perf_sample *sample);
