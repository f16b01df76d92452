#include "record/perf/cpu_sampler.h"

#include "record/stacks.h"

enum {
    RING_SIZE = 4 << 20,
    // Copying more costs the program time at each sample, and the agent takes over from this depth.
    STACK_COPY = 32 << 10,
};

static void on_sample(struct perf_listener *listener, const struct perf_sample *sample) {
    (void)listener;
    struct thread *thread = sample->thread;
    struct recording *recording = thread->process->recording;
    if ((thread->stack_top && thread->perf_samples++ < WIRE_YOUNG_PERIODS) ||
        sample->time < recording->options->delay)
        return;
    if (sample->copy.size && thread->stack_top &&
        wire_is_deep(thread->stack_top, sample->copy.registers.values[CFI_RSP],
                     recording->settings.perf_stack_size))
        return;
    bool is_truncated;
    const uint64_t *frames;
    size_t count = perf_sample_user_frames(sample, &frames, &is_truncated);
    uint32_t stack =
        perf_sample_add_kernel(sample, stacks_of_sample(thread->process, frames, count));
    kept_code_add_sample(thread->process, frames, count);
    stacks_write_sample(perf_sample_payer(sample), sample->time,
                        stack ? stack : stacks_with_marker(recording, 0, MARK_UNKNOWN),
                        recording->settings.period_ns, is_truncated);
}

bool cpu_sampler_open(struct perf_listener *listener, struct perf *perf, struct error *error) {
    struct wire_settings *settings = &perf->recording->settings;
    bool has_kernel = perf->access == PERF_KERNEL;
    *listener = (struct perf_listener){
        .source = SOURCE_CPU,
        // An ordinary user may lock little memory, and other sources need some.
        .ring_size = has_kernel ? RING_SIZE : RING_SIZE / 2,
        .attributes = {.type = PERF_TYPE_SOFTWARE,
                       .config = PERF_COUNT_SW_CPU_CLOCK,
                       .sample_period = settings->period_ns},
        .on_sample = on_sample};
    perf_listener_want_stacks(listener, STACK_COPY);
    listener->attributes.exclude_callchain_user = false; // for Go
    if (!perf_listen(perf, listener, error))
        return false;
    settings->flags |= WIRE_PERF | (has_kernel ? WIRE_PERF_KERNEL : 0);
    settings->perf_stack_size = listener->attributes.sample_stack_user;
    return true;
}
