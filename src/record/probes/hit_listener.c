#include "record/probes/hit_listener.h"

#include "record/stacks.h"

#include <unistd.h>
#include <xxhash.h>

enum {
    BARE_RING = 16 << 20,
    STACKED_RING = 32 << 20,
};

// The kernel serves a tracepoint's events in the reverse order of their opening, without leaving
// the CPU. So a stack comes just before its bare hit.
struct early_stack {
    uint64_t identity; // zero for none
    uint32_t stack;
    bool is_truncated;
};

#define OWNER_OF(pointer, member) \
    ((struct hit_listener *)((char *)(pointer)-offsetof(struct hit_listener, member)))

static size_t cpu_count(void) {
    return (size_t)sysconf(_SC_NPROCESSORS_CONF);
}

static uint64_t identify(const struct hit_listener *listener, const struct perf_sample *sample) {
    size_t size = listener->stacked.attributes.sample_type & PERF_SAMPLE_RAW ? sample->raw_size : 0;
    return XXH3_64bits_withSeed(sample->raw, size, sample->thread->row.tid) | 1;
}

static void take_stack(struct perf_listener *stacked, const struct perf_sample *sample) {
    struct hit_listener *listener = OWNER_OF(stacked, stacked);
    struct early_stack *early = &listener->early[sample->cpu];
    early->identity = identify(listener, sample);
    early->stack = perf_sample_user_stack(sample, &early->is_truncated);
    early->stack = perf_sample_add_kernel(sample, early->stack);
    if (!early->stack)
        early->stack = stacks_with_marker(sample->thread->process->recording, 0, MARK_UNKNOWN);
}

static void take_hit(struct perf_listener *bare, const struct perf_sample *sample) {
    struct hit_listener *listener = OWNER_OF(bare, bare);
    struct hit hit = {.sample = sample};
    if (listener->stack_size) {
        struct early_stack *early = &listener->early[sample->cpu];
        bool has_stack = early->identity == identify(listener, sample);
        hit.is_truncated = !has_stack || early->is_truncated;
        hit.stack = has_stack
                        ? early->stack
                        : stacks_with_marker(sample->thread->process->recording, 0, MARK_TRUNCATED);
        hit.is_dropped = !has_stack;
        listener->dropped_stacks += !has_stack;
        early->identity = 0;
    }
    listener->on_hit(listener, &hit);
}

static void take_loss(struct perf_listener *bare) {
    struct hit_listener *listener = OWNER_OF(bare, bare);
    memset(listener->early, 0, cpu_count() * sizeof *listener->early);
    if (listener->on_lost)
        listener->on_lost(listener);
}

bool hit_listener_load(struct hit_listener *listener, const char *group, const char *name,
                       struct error *error) {
    listener->bare = (struct perf_listener){.source = listener->source,
                                            .ring_size = BARE_RING,
                                            .on_sample = take_hit,
                                            .on_lost = take_loss};
    listener->early = allocate_zeroed(cpu_count(), sizeof *listener->early);
    if (!tracepoint_load(&listener->tracepoint, group, name, &listener->bare, error))
        return false;
    // Without it, a tracepoint that counts nanoseconds would give a sample for each.
    listener->bare.attributes.sample_type |= PERF_SAMPLE_PERIOD;
    listener->stacked = (struct perf_listener){.source = listener->source,
                                               .ring_size = STACKED_RING,
                                               .is_spare = true,
                                               .attributes = listener->bare.attributes,
                                               .on_sample = take_stack};
    perf_listener_want_stacks(&listener->stacked, listener->stack_size);
    return true;
}

// The program pays for each field and each register. A uprobe counts one, has no kernel frames, and
// cannot interrupt itself, so its thread tells whose stack it is. It lies where compiled code keeps
// its frame in the registers that outlast a call.
void hit_listener_expect_uprobe(struct hit_listener *listener) {
    listener->bare.attributes.sample_type &= ~(uint64_t)PERF_SAMPLE_PERIOD;
    listener->stacked.attributes.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    listener->stacked.attributes.sample_regs_user = PERF_KEPT_REGISTER_MASK;
}

bool hit_listener_open(struct hit_listener *listener, struct perf *perf, bool is_late,
                       struct error *error) {
    __typeof__(perf_listen) *listen = is_late ? perf_listen_late : perf_listen;
    return listen(perf, &listener->bare, error) &&
           (!listener->stack_size || listen(perf, &listener->stacked, error));
}

void hit_listener_clear(struct hit_listener *listener, struct recording *recording) {
    if (recording->perf) {
        perf_withdraw(recording->perf, &listener->bare);
        perf_withdraw(recording->perf, &listener->stacked);
    }
    if (listener->dropped_stacks)
        recording_note(recording, listener->source,
                       "probes fired faster than their stacks could be taken, so some hits are "
                       "counted under [truncated] alone; a larger --buffer-size keeps more");
    tracepoint_clear(&listener->tracepoint);
    free(listener->early);
}
