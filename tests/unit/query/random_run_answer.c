#include "random_run.h"

#include "fixtures/testing.h"

static bool passes(const struct run_class *class, const struct filter *filter) {
    uint64_t unit = filter->unit.value - 1;
    return (!filter->pid.given || filter->pid.value == run_pid(class->process)) &&
           (!filter->unit.given || (unit / 3 == class->process && unit % 3 <= class->depth)) &&
           (!filter->thread || strcmp(filter->thread, run_tids[class->thread]) == 0) &&
           (!filter->category || strcmp(filter->category, run_categories[class->category]) == 0);
}

static bool implies_regions(const struct random_run *run, const struct filter *filter) {
    if (filter->category)
        return strcmp(filter->category, run_categories[2]) == 0;
    for (unsigned class = 0; class < RUN_CLASSES; class ++)
        if (run->classes[class].category == 2 && passes(&run->classes[class], filter))
            return true;
    return false;
}

static uint64_t end_of_selection(const struct filter *filter) {
    if (filter->unit.given)
        return run_end_of((filter->unit.value - 1) / 3);
    return filter->pid.given ? run_end_of(filter->pid.value / 100 - 1) : RUN_MILLISECONDS * MS;
}

struct run_answer random_run_answer(const struct random_run *run, const struct query *query,
                                    enum trace_account account) {
    const struct filter *filter = &query->filter;
    uint64_t end = end_of_selection(filter), to = filter->to.given ? filter->to.value : UINT64_MAX;
    bool is_peak = !strcmp(query->kind, KIND_PEAK), is_alloc = !strcmp(query->kind, KIND_ALLOC);
    bool is_never_freed = !strcmp(query->kind, KIND_LIVE) && to >= end;
    struct run_answer now = {.is_of_regions = account == ACCOUNT_COUNT
                                                  ? implies_regions(run, filter)
                                                  : account == ACCOUNT_REGIONS,
                             .peak_time = filter->from};
    struct run_answer peak = now;
    for (size_t index = 0; index < run->changes.count; index++) {
        const struct run_change *change = &run->changes.items[index];
        const struct run_class *class = &run->classes[change->class];
        if (change->time > to || (change->time == to && to != end))
            break;
        if (!passes(class, filter) || (class->category == 2) != now.is_of_regions ||
            (is_alloc && (change->blocks < 0 || change->time < filter->from)) ||
            (is_never_freed && change->is_abandon))
            continue;
        now.blocks[change->class] += change->blocks;
        now.bytes += (uint64_t)(change->blocks * class->block.bytes[query->measure]);
        if (change->time >= filter->from)
            now.peak_time = change->time;
        if (change->time < filter->from || now.bytes > peak.bytes)
            peak = now;
    }
    return is_peak ? peak : now;
}
