#include "query/waits.h"

#include "base/map.h"
#include "query/wait_purposes.h"

enum {
    SMALLEST_POOL = 2,
    DORMANT_PERCENT = 99, // of a thread's time in rest or in waits for work
};

// Over the whole recording.
struct thread_use {
    uint64_t all, awaiting_work, resting;
    bool is_idle, is_dormant;
};

struct wait_judge {
    const struct trace *trace;
    struct wait_purposes purposes;
    struct thread_use *uses; // by thread
    wait_visitor *visit;
    void *state;
};

static struct thread_use *use_of(const struct wait_judge *judge, const struct trace_event *event) {
    return &judge->uses[judge->trace->contexts.items[event->context].thread];
}

static void tally_time(const struct trace_event *event, void *judge) {
    struct thread_use *use = use_of(judge, event);
    use->all = quantity_add(use->all, event->weight);
}

static void tally_wait(const struct trace_event *wait, void *state) {
    struct wait_judge *judge = state;
    struct thread_use *use = use_of(judge, wait);
    enum wait_purpose purpose = wait_purpose_of(&judge->purposes, wait);
    tally_time(wait, judge);
    if (purpose == PURPOSE_WORK)
        use->awaiting_work = quantity_add(use->awaiting_work, wait->weight);
    if (purpose == PURPOSE_WORK || purpose == PURPOSE_REST)
        use->resting = quantity_add(use->resting, wait->weight);
}

static bool is_worker(const struct trace *trace, const struct trace_thread *thread) {
    const struct trace_process *process = &trace->processes.items[thread->process];
    const struct trace_process *parent = &trace->processes.items[process->parent];
    return thread->tid != process->pid ||
           (process->parent && parent->pid != process->pid && parent->name == process->name);
}

static void judge_threads(const struct wait_judge *judge) {
    const struct trace *trace = judge->trace;
    struct map pools = {0}; // sizes, by the program's name and whether they are of the dormant
    for (size_t row = 1; row < trace->threads.count; row++) {
        const struct trace_thread *thread = &trace->threads.items[row];
        struct thread_use *use = &judge->uses[row];
        if (!use->resting || !is_worker(trace, thread))
            continue;
        use->is_idle = use->awaiting_work > use->all / 2;
        use->is_dormant = use->resting >= use->all / 100 * DORMANT_PERCENT;
        uint64_t key = map_pair(trace->processes.items[thread->process].name, false);
        if (use->is_idle)
            map_put(&pools, key, map_get(&pools, key) + 1);
        if (use->is_dormant)
            map_put(&pools, key + true, map_get(&pools, key + true) + 1);
    }
    for (size_t row = 1; row < trace->threads.count; row++) {
        trace_string program = trace->processes.items[trace->threads.items[row].process].name;
        judge->uses[row].is_idle &= map_get(&pools, map_pair(program, false)) >= SMALLEST_POOL;
        judge->uses[row].is_dormant &= map_get(&pools, map_pair(program, true)) >= SMALLEST_POOL;
    }
    map_clear(&pools);
}

static bool survey(struct wait_judge *judge, struct error *error) {
    const struct trace *trace = judge->trace;
    size_t workers = 0;
    for (size_t row = 1; row < trace->threads.count; row++)
        workers += is_worker(trace, &trace->threads.items[row]);
    if (workers < SMALLEST_POOL)
        return true;
    bool *contexts = allocate_zeroed(trace->contexts.count, sizeof *contexts);
    memset(contexts, true, trace->contexts.count);
    struct selection all = {.trace = trace, .to = UINT64_MAX, .contexts = contexts};
    bool is_read =
        events_visit(&all, trace_find_kind(trace, KIND_CPU), tally_time, judge, error) &&
        events_visit(&all, trace_find_kind(trace, KIND_OFF_CPU), tally_wait, judge, error);
    judge_threads(judge);
    free(contexts);
    return is_read;
}

static enum wait_concern concern_of(struct wait_judge *judge, const struct trace_event *wait) {
    const struct thread_use *use = use_of(judge, wait);
    enum wait_purpose purpose = wait_purpose_of(&judge->purposes, wait);
    if (purpose == PURPOSE_WORK && use->is_idle)
        return WAIT_IDLE;
    bool is_resting = purpose == PURPOSE_WORK || purpose == PURPOSE_REST;
    return purpose == PURPOSE_END || (is_resting && use->is_dormant) ? WAIT_PASSIVE : WAIT_BLOCKING;
}

static void judge_wait(const struct trace_event *wait, void *state) {
    struct wait_judge *judge = state;
    struct trace_event checked = *wait;
    // To the reader it is only a number.
    if (checked.amount >= judge->trace->stacks.count)
        checked.amount = 0;
    judge->visit(&checked, concern_of(judge, wait), judge->state);
}

bool waits_visit(const struct selection *selection, wait_visitor *visit, void *state,
                 struct error *error) {
    const struct trace *trace = selection->trace;
    uint32_t kind = trace_find_kind(trace, KIND_OFF_CPU);
    if (!kind)
        return true;
    struct wait_judge judge = {trace, wait_purposes_make(trace),
                               allocate_zeroed(trace->threads.count, sizeof *judge.uses), visit,
                               state};
    bool is_read =
        survey(&judge, error) && events_visit(selection, kind, judge_wait, &judge, error);
    wait_purposes_clear(&judge.purposes);
    free(judge.uses);
    return is_read;
}

struct wait_sieve {
    const struct selection *selection;
    event_visitor *visit;
    void *state;
    struct idle_time *idle;
    bool *is_counted; // by thread
};

static void sift_wait(const struct trace_event *wait, enum wait_concern concern, void *state) {
    const struct wait_sieve *sieve = state;
    const struct selection *selection = sieve->selection;
    if (concern <= selection->shown_waits) {
        sieve->visit(wait, sieve->state);
        return;
    }
    bool *is_counted = &sieve->is_counted[selection->trace->contexts.items[wait->context].thread];
    sieve->idle->time =
        quantity_add(sieve->idle->time, events_prorate(selection, wait, wait->weight));
    sieve->idle->threads += !*is_counted;
    *is_counted = true;
}

bool waits_visit_shown(const struct selection *selection, event_visitor *visit, void *state,
                       struct idle_time *idle, struct error *error) {
    struct wait_sieve sieve = {selection, visit, state, idle,
                               allocate_zeroed(selection->trace->threads.count, sizeof(bool))};
    bool is_read = waits_visit(selection, sift_wait, &sieve, error);
    free(sieve.is_counted);
    return is_read;
}
