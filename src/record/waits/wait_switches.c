#include "record/waits/wait_switches.h"

#include "record/perf/close_later.h"
#include "record/perf/perf_rings.h"
#include "record/stacks.h"

#include <sys/ioctl.h>

enum {
    TIMES_RING = 2 << 20,
    STACKS_RING = 4 << 20,
    STACK_COPY = 32 << 10,
    WAKER_STACK_COPY = 16 << 10,
    SOME_STACKS_PERIOD = 211, // a prime, so that it keeps in step with no short cycle of waits
    NS_PER_ALLOWED_SWITCH = 250 * 1000,
    MOST_ALLOWANCE = 2000,
    STORM_SWITCHES = 1000, // in one round
    SWITCHES_PER_TOGGLE = 64,
    ROUNDS_OF_REST = 3,
    QUICK_NS = 20 * 1000 * 1000,
    BUSY_STREAK = 32,
};

#define SWITCHES_OF(listener, field) \
    ((struct wait_switches *)((char *)(listener)-offsetof(struct wait_switches, field)))

static struct waiter *waiter_of(struct wait_switches *switches, const struct thread *thread) {
    return wait_threads_get(switches->threads, thread->process, thread->row.tid);
}

static void use_sighting(struct waiter *waiter, uint64_t end) {
    struct wait_sighting *sighting = &waiter->sighting;
    if (sighting->state != SIGHTING_BLOCKED || sighting->before > end)
        return;
    if (sighting->after >= waiter->wait.start)
        wait_peeks_adopt(waiter);
    sighting->state = SIGHTING_NONE;
}

static void end_wait(struct wait_threads *threads, struct waiter *waiter, uint64_t time) {
    uint64_t duration = time > waiter->wait.start ? time - waiter->wait.start : 0;
    wait_threads_end(threads, waiter, duration, wait_class_of(duration));
}

static void on_switch(struct perf_listener *listener, const struct perf_sample *sample) {
    struct wait_switches *switches = SWITCHES_OF(listener, times);
    struct waiter *waiter = waiter_of(switches, sample->thread);
    bool is_quick = sample->time - waiter->wait.start < QUICK_NS;
    if (sample->misc & PERF_RECORD_MISC_SWITCH_OUT) {
        waiter_begin(waiter, sample->time);
        waiter->is_preempted = sample->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        waiter->wait.site = waiter->switches.site;
        if (waiter->is_preempted && waiter->wait.site.cause)
            waiter->wait.site.cause = WAIT_PREEMPTED;
        wait_paths_prepare(&switches->threads->rows.paths, waiter->wait.site.cause);
        switches->allowance--;
    } else if (waiter->is_waiting) {
        use_sighting(waiter, sample->time);
        end_wait(switches->threads, waiter, sample->time);
    }
    waiter->switches =
        (struct switch_state){.quick_switches = is_quick ? waiter->switches.quick_switches + 1 : 0};
}

// The end of one wait and the start of another may be missing, which would make one long wait of
// them. That is likely only for the threads that fill the rings.
static void on_lost(struct perf_listener *listener) {
    ARRAY_EACH (waiter, SWITCHES_OF(listener, times)->threads->waiters) {
        (*waiter)->is_waiting &= (*waiter)->switches.quick_switches < BUSY_STREAK;
        (*waiter)->switches.site = (struct wait_site){0};
    }
}

// A thread that is starting or ending has no stack of its own.
static uint32_t stack_or_kernel(struct recording *recording, uint32_t stack) {
    return stack ? stack : stacks_with_marker(recording, 0, MARK_KERNEL);
}

static void take_stack(struct wait_switches *switches, const struct perf_sample *sample) {
    struct wait_rows *rows = &switches->threads->rows;
    struct wait_site *site = &waiter_of(switches, sample->thread)->switches.site;
    site->stack =
        stack_or_kernel(rows->recording, perf_sample_user_stack(sample, &site->is_truncated));
    site->cause = wait_paths_add(&rows->paths, sample->chain, sample->chain_length);
}

static void on_every_stack(struct perf_listener *listener, const struct perf_sample *sample) {
    take_stack(SWITCHES_OF(listener, every_stack), sample);
}

static void on_some_stack(struct perf_listener *listener, const struct perf_sample *sample) {
    take_stack(SWITCHES_OF(listener, some_stacks), sample);
}

// The kernel reports a wake-up to the waker's events and to the woken thread's, so it may come
// twice.
static void on_waking(struct perf_listener *listener, const struct perf_sample *sample) {
    struct wait_switches *switches = SWITCHES_OF(listener, wakers);
    struct waiter *woken = wait_threads_find(
        switches->threads, (uint32_t)tracepoint_number(switches->woken_field, sample));
    if (!woken || !woken->is_waiting || woken->is_preempted || woken->wait.waker_stack)
        return;
    bool is_truncated;
    woken->wait.waker_stack =
        stack_or_kernel(woken->process->recording, perf_sample_user_stack(sample, &is_truncated));
    woken->wait.waker_name = sample->thread->row.name;
}

static struct perf_listener stack_listener(uint64_t period, uint32_t stack_size) {
    struct perf_listener listener = {.source = SOURCE_OFF_CPU,
                                     .ring_size = STACKS_RING,
                                     .is_spare = true,
                                     .attributes = {.type = PERF_TYPE_SOFTWARE,
                                                    .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
                                                    .sample_period = period}};
    perf_listener_want_stacks(&listener, stack_size);
    return listener;
}

static bool listen_to_wakers(struct wait_switches *switches, struct perf *perf) {
    struct error ignored;
    switches->wakers = stack_listener(1, WAKER_STACK_COPY);
    switches->wakers.attributes.sample_type &= ~(uint64_t)PERF_SAMPLE_CALLCHAIN;
    switches->wakers.on_sample = on_waking;
    // An interrupt wakes threads on behalf of no code of the thread that it happens to interrupt.
    switches->wakers.filter = "!(common_flags & 0x18)";
    if (!tracepoint_load(&switches->waking, "sched", "sched_waking", &switches->wakers, &ignored))
        return false;
    switches->woken_field = tep_find_field(switches->waking.event, "pid");
    if (!perf_listen(perf, &switches->wakers, &ignored))
        return false;
    struct perf_event_attr idle = {.type = PERF_TYPE_TRACEPOINT,
                                   .config = switches->wakers.attributes.config,
                                   .disabled = true};
    switches->keeper = perf_open_event(idle, 0, -1);
    return true;
}

bool wait_switches_open(struct wait_switches *switches, struct wait_threads *threads,
                        struct error *error) {
    struct perf *perf = threads->rows.recording->perf;
    switches->threads = threads;
    switches->allowance = MOST_ALLOWANCE;
    switches->times = (struct perf_listener){.source = SOURCE_OFF_CPU,
                                             .ring_size = TIMES_RING,
                                             .attributes = {.type = PERF_TYPE_SOFTWARE,
                                                            .config = PERF_COUNT_SW_DUMMY,
                                                            .context_switch = true},
                                             .on_switch = on_switch,
                                             .on_lost = on_lost};
    if (!perf_listen(perf, &switches->times, error))
        return false;
    if (perf->access != PERF_KERNEL)
        return true;
    switches->every_stack = stack_listener(1, STACK_COPY);
    switches->every_stack.on_sample = on_every_stack;
    switches->some_stacks = stack_listener(SOME_STACKS_PERIOD, STACK_COPY);
    switches->some_stacks.on_sample = on_some_stack;
    switches->has_stacks = perf_listen(perf, &switches->every_stack, error) &&
                           perf_listen(perf, &switches->some_stacks, error);
    switches->has_wakers = switches->has_stacks && listen_to_wakers(switches, perf);
    return true;
}

// Closing a tracepoint's last event sleeps for tens of milliseconds, and the keeper is that last
// one.
void wait_switches_clear(struct wait_switches *switches) {
    tracepoint_clear(&switches->waking);
    if (switches->has_wakers)
        close_later(switches->keeper);
}

// A change of period would not reach the events that threads have inherited, as these calls do.
static void turn(const struct perf_listener *listener, bool is_on) {
    ARRAY_EACH (descriptor, listener->descriptors)
        ioctl(*descriptor, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void thin_stacks(struct wait_switches *switches, bool is_thinned) {
    turn(&switches->every_stack, !is_thinned);
    turn(&switches->wakers, !is_thinned);
    switches->is_thinned = is_thinned;
}

// To count the switches between two samples costs the program more than the samples do. A storm
// gives plenty even so, if the event rests for most rounds. Turning it visits each thread's copies.
static void rest_in_storms(struct wait_switches *switches) {
    size_t copies = switches->threads->waiters.count * switches->some_stacks.descriptors.count;
    bool is_storm = -switches->allowance > (int64_t)(STORM_SWITCHES + SWITCHES_PER_TOGGLE * copies);
    unsigned rested = is_storm ? (switches->rested_rounds + 1) % (ROUNDS_OF_REST + 1) : 0;
    if (!rested != !switches->rested_rounds)
        turn(&switches->some_stacks, !rested);
    switches->rested_rounds = rested;
}

static void regulate(struct wait_switches *switches, uint64_t now) {
    if (switches->is_thinned)
        rest_in_storms(switches);
    uint64_t gained = (now - switches->allowed_until) / NS_PER_ALLOWED_SWITCH;
    switches->allowed_until += gained * NS_PER_ALLOWED_SWITCH;
    int64_t allowance = switches->allowance + (int64_t)gained;
    if (switches->is_thinned ? allowance > MOST_ALLOWANCE / 4 : allowance < 0)
        thin_stacks(switches, !switches->is_thinned);
    allowance = allowance < MOST_ALLOWANCE ? allowance : MOST_ALLOWANCE;
    switches->allowance = allowance > 0 ? allowance : 0;
}

void wait_switches_assume(struct waiter *waiter, uint64_t time) {
    waiter_begin(waiter, time);
    waiter->switches.is_assumed = true;
}

static bool may_be_waiting(const struct waiter *waiter) {
    return (!waiter->is_waiting || waiter->is_preempted) &&
           waiter->sighting.state != SIGHTING_BLOCKED;
}

void wait_switches_look(struct wait_switches *switches, struct wait_peeks *peeks) {
    // Waits for the recorder itself are over by the end of a merge.
    if (!switches->has_stacks)
        wait_peeks_sweep(peeks, switches->threads, may_be_waiting, wait_peeks_sight);
}

static void peek_at_wait(struct wait_peeks *peeks, struct waiter *waiter) {
    waiter->peeks++;
    wait_peeks_sight(peeks, waiter);
}

void wait_switches_settle(struct wait_switches *switches, struct wait_peeks *peeks) {
    uint64_t now = switches->threads->rows.recording->merged_time;
    if (switches->has_stacks)
        regulate(switches, now);
    ARRAY_EACH (waiter, switches->threads->waiters)
        if ((*waiter)->is_waiting)
            use_sighting(*waiter, now);
        else
            (*waiter)->sighting.state = SIGHTING_NONE;
    wait_peeks_sweep(peeks, switches->threads, wait_peeks_could_help, peek_at_wait);
}

void wait_switches_start(struct waiter *waiter, uint64_t time) {
    waiter_begin(waiter, time);
    waiter->is_preempted = true;
    waiter->wait.site = (struct wait_site){.stack = stack_or_kernel(waiter->process->recording, 0),
                                           .cause = WAIT_PREEMPTED};
}

void wait_switches_finish(struct wait_threads *threads, struct waiter *waiter, uint64_t time) {
    if (!waiter->is_waiting)
        return;
    use_sighting(waiter, UINT64_MAX);
    if (!waiter->switches.is_assumed || waiter->wait.site.cause)
        end_wait(threads, waiter, time);
}
