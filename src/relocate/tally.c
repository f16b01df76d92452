// From a copy's counters to the counts of its instructions and jumps.
#include "relocate/flow.h"

// The runs that come to a step other than from the one before, and that go no further in its block.
struct traffic {
    uint64_t arrived, stopped_before, left;
};

struct tally {
    const struct flow *flow;
    const uint64_t *counters;
    struct traffic *traffic;
    struct copy_counts *counts;
};

static void add_jump(struct tally *tally, uint32_t step, uint64_t target, uint64_t count) {
    if (count)
        ARRAY_PUSH(tally->counts->jumps,
                   (struct jump_count){tally->flow->steps.items[step].address, count, target});
}

static void add_edges(struct tally *tally) {
    const struct flow *flow = tally->flow;
    for (size_t index = 0; index < flow->edges.count; index++) {
        struct edge edge = flow->edges.items[index];
        uint64_t count = tally->counters[index];
        if (edge.to != NO_INDEX)
            tally->traffic[edge.to].arrived += count;
        count += tally->counters[flow_edge_stop_counter(flow, index)];
        if (edge.from == NO_INDEX)
            continue;
        tally->traffic[edge.from].left += count;
        const struct step *step = &flow->steps.items[edge.from];
        if (step_is_conditional(step) && step->leaving_edge == index)
            add_jump(tally, edge.from, step->target, count);
    }
}

static void add_row(struct tally *tally, size_t row) {
    const struct flow *flow = tally->flow;
    uint32_t jump = flow->rows.items[row];
    const uint64_t *counters = tally->counters + flow_row_counter(flow, row);
    for (size_t column = 0; column < flow->columns.count; column++) {
        uint32_t target = flow->columns.items[column];
        tally->traffic[target].arrived += counters[column];
        add_jump(tally, jump, flow->steps.items[target].address, counters[column]);
    }
    add_jump(tally, jump, 0, counters[flow->columns.count + COLUMN_OUTSIDE]);
    for (size_t column = 0; column < flow->columns.count + EXTRA_COLUMNS; column++)
        tally->traffic[jump].left += counters[column];
}

static uint64_t strays_from(const struct tally *tally, size_t row) {
    const struct flow *flow = tally->flow;
    return tally->counters[flow_row_counter(flow, row) + flow->columns.count + COLUMN_STRAY];
}

// Strays are counted by jump and by target, so they pair up only if either is always the same.
static void add_strays(struct tally *tally) {
    const struct flow *flow = tally->flow;
    const uint64_t *strays = tally->counters + flow_stray_counter(flow);
    size_t sources = 0, targets = 0, source = 0, target = 0;
    for (size_t row = 0; row < flow->rows.count; row++) {
        sources += strays_from(tally, row) != 0;
        source = strays_from(tally, row) ? row : source;
    }
    for (size_t step = 0; step < flow->steps.count; step++) {
        tally->traffic[step].arrived += strays[step];
        targets += strays[step] != 0;
        target = strays[step] ? step : target;
        if (sources == 1)
            add_jump(tally, flow->rows.items[source], flow->steps.items[step].address,
                     strays[step]);
    }
    tally->counts->escaped += strays[flow->steps.count];
    for (size_t row = 0; sources > 1 && row < flow->rows.count; row++) {
        if (targets == 1 && !strays[flow->steps.count])
            add_jump(tally, flow->rows.items[row], flow->steps.items[target].address,
                     strays_from(tally, row));
        else
            tally->counts->unpaired += strays_from(tally, row);
    }
}

static void add_block(struct tally *tally, size_t first, size_t end) {
    const struct step *steps = tally->flow->steps.items;
    const struct traffic *traffic = tally->traffic;
    uint64_t in = 0, out = 0;
    for (size_t index = first; index < end; index++) {
        in += traffic[index].arrived;
        out += traffic[index].stopped_before + traffic[index].left;
    }
    uint64_t unfinished = in > out ? in - out : 0;
    if (unfinished)
        ARRAY_PUSH(tally->counts->unfinished,
                   (struct instruction_count){steps[first].address, unfinished});
    tally->counts->escaped += out > in ? out - in : 0;
    uint64_t running = -unfinished;
    for (size_t index = first; index < end; index++) {
        running += traffic[index].arrived - traffic[index].stopped_before;
        if ((int64_t)running > 0)
            ARRAY_PUSH(tally->counts->instructions,
                       (struct instruction_count){steps[index].address, running});
        running -= traffic[index].left;
    }
}

void counting_copy_tally(const struct counting_copy *copy, const uint64_t *counters,
                         struct copy_counts *counts) {
    const struct flow *flow = copy->flow;
    *counts = (struct copy_counts){.entries = counters[flow->steps.items[0].gate_edge]};
    struct tally tally = {flow, counters, allocate_zeroed(flow->steps.count, sizeof *tally.traffic),
                          counts};
    for (size_t index = 0; index < flow->steps.count; index++)
        tally.traffic[index].stopped_before = counters[flow_step_stop_counter(flow, index)];
    add_edges(&tally);
    for (size_t row = 0; row < flow->rows.count; row++)
        add_row(&tally, row);
    if (flow->rows.count)
        add_strays(&tally);
    for (size_t first = 0, end = 1; end <= flow->steps.count; end++) {
        if (end < flow->steps.count && !flow->steps.items[end].starts_block)
            continue;
        add_block(&tally, first, end);
        first = end;
    }
    free(tally.traffic);
}

void copy_counts_free(struct copy_counts *counts) {
    free(counts->instructions.items);
    free(counts->jumps.items);
    free(counts->unfinished.items);
    *counts = (struct copy_counts){0};
}
