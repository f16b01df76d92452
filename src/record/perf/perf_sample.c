#include "record/perf/perf_sample.h"

#include "record/processes.h"
#include "record/stacks.h"

#include <asm/perf_regs.h>

static const uint64_t *parse_registers(struct perf_sample *sample, uint64_t mask,
                                       const uint64_t *words) {
    static const uint8_t numbers[] = {
        CFI_RAX,     CFI_RBX,    CFI_RCX,    CFI_RDX, CFI_RSI,
        CFI_RDI,     CFI_RBP,    CFI_RSP,    CFI_RIP, [PERF_REG_X86_R8] = CFI_R8,
        CFI_R8 + 1,  CFI_R8 + 2, CFI_R8 + 3, CFI_R12, CFI_R12 + 1,
        CFI_R12 + 2, CFI_R12 + 3};
    uint64_t abi = *words++;
    sample->has_registers = abi == PERF_SAMPLE_REGS_ABI_64;
    for (; abi != PERF_SAMPLE_REGS_ABI_NONE && mask; mask &= mask - 1)
        sample->copy.registers.values[numbers[__builtin_ctzl(mask)]] = *words++;
    return words;
}

static const uint64_t *parse_chain(struct perf_sample *sample, const uint64_t *words) {
    size_t length = *words++, own = 0;
    while (own < length && words[own] != (uint64_t)PERF_CONTEXT_USER)
        own++;
    sample->chain = words;
    sample->chain_length = own;
    sample->copy.chain = words + own + 1;
    sample->copy.chain_length = own < length ? length - own - 1 : 0;
    return words + length;
}

void perf_sample_parse(struct perf_sample *sample, const struct perf_event_attr *attributes,
                       const uint64_t *words) {
    uint64_t sample_type = attributes->sample_type;
    if (sample_type & PERF_SAMPLE_ADDR)
        sample->address = *words++;
    if (sample_type & PERF_SAMPLE_PERIOD)
        sample->period = *words++;
    if (sample_type & PERF_SAMPLE_CALLCHAIN) {
        words = parse_chain(sample, words);
    }
    if (sample_type & PERF_SAMPLE_RAW) {
        memcpy(&sample->raw_size, words, sizeof sample->raw_size);
        sample->raw = (const char *)words + sizeof sample->raw_size;
        words += (sizeof sample->raw_size + sample->raw_size) / sizeof *words;
    }
    if (sample_type & PERF_SAMPLE_REGS_USER)
        words = parse_registers(sample, attributes->sample_regs_user, words);
    if (sample_type & PERF_SAMPLE_STACK_USER && sample->has_registers) {
        uint64_t room = *words++;
        sample->copy.bytes = (const char *)words;
        sample->copy.size = room ? words[room / sizeof *words] : 0;
    }
}

size_t perf_sample_user_frames(const struct perf_sample *sample, const uint64_t **frames,
                               bool *is_truncated) {
    struct process *process = sample->thread->process;
    *is_truncated = false;
    *frames = NULL;
    if (!sample->copy.size)
        return 0;
    process_seen_at(process, sample->time); // generated code is looked up as of then
    size_t count =
        perf_unwinder_run(process->recording->unwinder, &process->code, &sample->copy, frames);
    *is_truncated = (*frames)[count - 1] == WIRE_FRAME_TRUNCATED;
    return count;
}

uint32_t perf_sample_user_stack(const struct perf_sample *sample, bool *is_truncated) {
    const uint64_t *frames;
    size_t count = perf_sample_user_frames(sample, &frames, is_truncated);
    return stacks_of_sample(sample->thread->process, frames, count);
}

uint32_t perf_sample_add_kernel(const struct perf_sample *sample, uint32_t stack) {
    return stacks_with_kernel(sample->thread->process->recording, stack, sample->chain,
                              sample->chain_length);
}

// A child of vfork or posix_spawn lives for an instant on its parent's stack, and then execs. That
// instant is the parent's work, and would otherwise be listed as a unit.
struct thread *perf_sample_payer(const struct perf_sample *sample) {
    struct process *process = sample->thread->process;
    struct process *forker = processes_find(process->recording, process->forker_pid);
    bool is_spawning = forker && process_may_be_spawning(process, sample->time);
    return is_spawning ? process_thread(forker, process->forker_tid) : sample->thread;
}
