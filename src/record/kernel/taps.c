#include "record/kernel/taps.h"

static void destroy(struct taps *taps, struct tap *tap) {
    if (taps->recording->perf)
        perf_withdraw(taps->recording->perf, &tap->listener);
    tracepoint_clear(&tap->tracepoint);
    free(tap->filter);
    free(tap);
}

static bool find_fields(struct tap *tap, const struct tap_plan *plan, struct error *error) {
    for (size_t index = 0; index < TAP_MOST_FIELDS && plan->fields[index]; index++) {
        tap->fields[index] = tep_find_field(tap->tracepoint.event, plan->fields[index]);
        if (!tap->fields[index])
            return error_set(error, "the tracepoint %s:%s has no field %s", plan->group, plan->name,
                             plan->fields[index]);
    }
    return true;
}

bool taps_add(struct taps *taps, const struct tap_plan *plan, struct error *error) {
    struct tap *tap = allocate_zeroed(1, sizeof *tap);
    tap->owner = taps->owner;
    tap->filter = plan->filter ? allocate_copy(plan->filter) : NULL;
    tap->listener = (struct perf_listener){.source = taps->source,
                                           .is_spare = plan->is_spare,
                                           .ring_size = taps->ring_size,
                                           .filter = tap->filter,
                                           .on_sample = plan->on_sample,
                                           .on_lost = plan->on_lost};
    if (plan->stack_size)
        perf_listener_want_stacks(&tap->listener, plan->stack_size);
    if (!plan->wants_kernel_frames)
        tap->listener.attributes.sample_type &= ~(uint64_t)PERF_SAMPLE_CALLCHAIN;
    if (!tracepoint_load(&tap->tracepoint, plan->group, plan->name, &tap->listener, error) ||
        !find_fields(tap, plan, error) ||
        !perf_listen(taps->recording->perf, &tap->listener, error)) {
        destroy(taps, tap);
        return false;
    }
    ARRAY_PUSH(taps->open, tap);
    return true;
}

void taps_close(struct taps *taps) {
    ARRAY_EACH (tap, taps->open)
        destroy(taps, *tap);
    free(taps->open.items);
}
