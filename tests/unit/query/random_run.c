#include "random_run.h"

#include "fixtures/builder.h"
#include "fixtures/testing.h"
#include "query/summaries.h"

#include <stdio.h>

const char *const run_categories[] = {"heap", "mmap", "scratch"};
const char *const run_tids[] = {"100", "101", "200", "201", "300", "301"};

uint64_t run_end_of(unsigned process) {
    static const uint64_t ends[] = {RUN_MILLISECONDS * MS, 90 * MS, 160 * MS};
    return ends[process];
}

static uint64_t start_of(unsigned process) {
    static const uint64_t starts[] = {0, 20 * MS, 70 * MS};
    return starts[process];
}

struct generator {
    struct random_run *run;
    struct builder builder;
    uint64_t seed, time;
    int64_t held[RUN_CLASSES];
};

static void add_process(struct builder *builder, unsigned process) {
    builder_row(builder, TABLE_PROCESSES, trace_process, .pid = run_pid(process));
    for (uint32_t thread = 0; thread < 2; thread++)
        builder_row(builder, TABLE_THREADS, trace_thread, .process = process + 1,
                    .tid = run_pid(process) + thread);
    uint32_t unit = 0;
    for (int depth = 0; depth < 3; depth++)
        unit = builder_row(builder, TABLE_UNITS, trace_unit, 0,
                           depth ? UNIT_COMPILATION : UNIT_PROCESS, process + 1, unit, 0,
                           UNIT_FINISHED, start_of(process), run_end_of(process));
}

// Sizes are few and small, so that equal peaks are common.
static void add_class(struct generator *generator, unsigned number, bool has_regions) {
    uint64_t *seed = &generator->seed;
    struct run_class *class = &generator->run->classes[number];
    class->process = number * RUN_PROCESSES / RUN_CLASSES;
    class->depth = random_below(seed, 3);
    class->thread = 2 * class->process + random_below(seed, 2);
    class->category = random_below(seed, has_regions && class->depth == 2 ? 3 : 2);
    class->is_summed = class->category != 0;
    int64_t size = (int64_t)random_below(seed, 4) * 16;
    class->block = (struct trace_amount){
        1, {size, size + 8 * (int64_t)random_below(seed, 2), class->category == 2 ? 64 : 0}};

    struct builder *builder = &generator->builder;
    uint32_t context = builder_row(builder, TABLE_CONTEXTS, trace_context, class->thread + 1,
                                   3 * class->process + class->depth + 1, 0, 0);
    char name[16];
    snprintf(name, sizeof name, "f%u", number);
    builder_row(builder, TABLE_CLASSES, trace_class, context, builder_stack(builder, name),
                class->category + 1, 0, class->is_summed ? 0 : class->block.bytes[0],
                class->is_summed ? 0 : class->block.bytes[1]);
}

static struct trace_amount times(struct trace_amount block, int64_t count) {
    return (struct trace_amount){
        count, {block.bytes[0] * count, block.bytes[1] * count, block.bytes[2] * count}};
}

static void change(struct generator *generator, unsigned number, int64_t blocks, bool is_abandon) {
    const struct run_class *class = &generator->run->classes[number];
    struct change_writer *writer = generator->builder.changes;
    enum trace_account account = class->category == 2 ? ACCOUNT_REGIONS : ACCOUNT_PROCESS;
    struct trace_amount amount = times(class->block, blocks);
    change_writer_tick(writer, generator->time);
    if (class->is_summed || is_abandon)
        change_writer_amount(writer, is_abandon ? CHANGE_ABANDON : CHANGE_AMOUNT, account,
                             number + 1, &amount);
    else
        (blocks > 0 ? change_writer_gain : change_writer_lose)(
            writer, account, number + 1, class->block.bytes[0], class->block.bytes[1]);
    generator->held[number] += blocks;
    ARRAY_PUSH(generator->run->changes, {generator->time, number, blocks, is_abandon});
}

static void write_checkpoint(struct generator *generator) {
    struct trace_holding holdings[RUN_CLASSES];
    size_t count = 0;
    for (unsigned class = 0; class < RUN_CLASSES; class ++)
        if (generator->held[class])
            holdings[count++] = (struct trace_holding){
                class + 1, times(generator->run->classes[class].block, generator->held[class])};
    struct error error;
    assert_true(trace_writer_checkpoint(generator->builder.writer, generator->time, holdings, count,
                                        &error));
}

static void take_step(struct generator *generator) {
    uint64_t *seed = &generator->seed;
    unsigned number = random_below(seed, RUN_CLASSES);
    const struct run_class *class = &generator->run->classes[number];
    if (generator->time < start_of(class->process) || generator->time >= run_end_of(class->process))
        return;
    int64_t blocks = class->is_summed ? 1 + (int64_t)random_below(seed, 3) : 1;
    bool frees = generator->held[number] >= blocks && random_below(seed, 4) != 0;
    change(generator, number, frees ? -blocks : blocks, false);
    uint64_t choice = random_below(seed, 100);
    if (choice < 4)
        builder_flush(&generator->builder, generator->time);
    else if (choice < 5)
        write_checkpoint(generator);
}

struct random_run random_run_make(uint64_t seed) {
    struct random_run run = {0};
    struct generator generator = {.run = &run, .builder = builder_start(), .seed = seed};
    for (unsigned process = 0; process < RUN_PROCESSES; process++)
        add_process(&generator.builder, process);
    for (unsigned class = 0; class < RUN_CLASSES; class ++)
        add_class(&generator, class, seed % 2);
    for (; generator.time <= RUN_MILLISECONDS * MS; generator.time += MS) {
        for (unsigned class = 0; class < RUN_CLASSES; class ++)
            if (generator.held[class] && generator.time == run_end_of(run.classes[class].process))
                change(&generator, class, -generator.held[class], true);
        bool is_busy = random_below(&generator.seed, 3);
        for (uint64_t steps = is_busy * random_below(&generator.seed, 40); steps; steps--)
            take_step(&generator);
    }
    run.trace = builder_trace(&generator.builder, RUN_MILLISECONDS * MS);
    if (seed / 2 % 2)
        summaries_keep(run.trace);
    return run;
}

void random_run_clear(struct random_run *run) {
    trace_close(run->trace);
    free(run->changes.items);
}
