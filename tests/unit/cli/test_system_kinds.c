// The reading commands on waits, I/O, cross calls and probes.
#include "fixtures/builder.h"
#include "fixtures/testing.h"
#include "run.h"

#define MS UINT64_C(1000000)
#define LOCK "start;work@pool.c:20;libc.so.6!pthread_mutex_lock"
#define UNLOCK "start;hold@pool.c:50;libc.so.6!pthread_mutex_unlock"
#define JIT MODULE_LISTED_CODE "!*"
#define TAKE "start;take@pool.c:30;libc.so.6!pthread_cond_wait"

struct run {
    struct builder builder;
    uint32_t main, waits;
};

static struct run run_start(void) {
    struct run run = {.builder = builder_start()};
    builder_source(&run.builder, "cpu", "");
    builder_source(&run.builder, "off-cpu", "");
    run.main = builder_process(&run.builder, 100, "pool", "./pool", 0, 1000 * MS);
    run.waits = builder_kind(&run.builder, KIND_OFF_CPU, "nanoseconds", SHAPE_SPAN);
    return run;
}

static uint32_t add_thread(struct run *run, uint32_t tid, const char *name) {
    uint32_t thread = builder_row(&run->builder, TABLE_THREADS, trace_thread, .process = 1,
                                  .tid = tid, .name = builder_text(&run->builder, name));
    return builder_row(&run->builder, TABLE_CONTEXTS, trace_context, .thread = thread, .unit = 1);
}

// Times are in milliseconds. Without a weight, it weighs its duration.
struct row {
    uint32_t context;
    uint64_t from, to;
    const char *stack, *label, *detail, *waker;
    uint64_t weight, amount;
    bool is_weightless;
};

static void add_row(struct run *run, uint32_t kind, struct row row) {
    struct builder *builder = &run->builder;
    uint64_t duration = (row.to - row.from) * MS;
    struct trace_event event = {.time = row.from * MS,
                                .duration = duration,
                                .context = row.context,
                                .stack = builder_stack(builder, row.stack),
                                .weight = row.weight || row.is_weightless ? row.weight : duration,
                                .count = 1,
                                .label = builder_text(builder, row.label),
                                .detail = row.detail ? builder_text(builder, row.detail) : 0,
                                .amount =
                                    row.waker ? builder_stack(builder, row.waker) : row.amount};
    trace_writer_event(builder->writer, kind, &event);
}

#define ADD(run, kind, ...) add_row(run, kind, (struct row){.context = __VA_ARGS__})
#define WAIT(run, ...) ADD(run, (run)->waits, __VA_ARGS__)

static byte_array finish(struct run *run) {
    return builder_bytes(&run->builder, 1000 * MS);
}

// The first thread computes for 400 ms and is locked out for 600, while `idlers` wait for work.
static struct run pool_run(uint32_t idlers) {
    struct run run = run_start();
    builder_sample(&run.builder, 400 * MS, run.main, "start;work@pool.c:22", 400 * MS);
    WAIT(&run, run.main, 400, 650, LOCK, "lock", "holder", UNLOCK);
    WAIT(&run, run.main, 650, 850, LOCK, "lock", "rival", "start;steal@pool.c:60");
    WAIT(&run, run.main, 850, 900, LOCK, "lock");
    WAIT(&run, run.main, 900, 1000, LOCK, "lock", "holder", UNLOCK);
    for (uint32_t index = 0; index < idlers; index++)
        WAIT(&run, add_thread(&run, 101 + index, "idler"), 0, 1000, TAKE, "lock");
    return run;
}

static void waits_have_their_wakers(void **state) {
    (void)state;
    struct run run = pool_run(0);
    byte_array file = finish(&run);
    ASSERT_JSON_FIELDS(run_on(file, "top FILE --of off-cpu --json").out, "0/line", "20", "0/value",
                       "600000000", "0/count", "4", "0/longest_ns", "250000000", "0/waker/line",
                       "50", "0/waker/thread", "holder", "0/waker/value", "350000000", "1",
                       "absent");
    assert_contains(run_on(file, "report FILE").out, "woken by pool.c:50 in holder (58.3%)");
    assert_string_equal(run_on(file, "flame FILE -o - --of off-cpu").out,
                        "pool;start;work;pthread_mutex_lock;lock 600000000\n");
    const char *joined =
        "pool;start;work;pthread_mutex_lock;lock 50000000\n"
        "pool;start;work;pthread_mutex_lock;lock;[woken by holder];pthread_mutex_unlock;hold;start "
        "350000000\n"
        "pool;start;work;pthread_mutex_lock;lock;[woken by rival];steal;start 200000000\n";
    assert_string_equal(run_on(file, "flame FILE -o - --wakers").out, joined);
    assert_string_equal(run_on(file, "flame FILE -o - --wakers --collapse-recursion").out, joined);
    assert_int_equal(run_on(file, "flame FILE -o - --wakers --of cpu").status, 2);
    free(file.items);
}

static void a_waker_that_is_no_stack_is_unknown(void **state) {
    (void)state;
    struct run run = run_start();
    WAIT(&run, run.main, 0, 10, "main", "lock", .amount = UINT32_MAX);
    byte_array file = finish(&run);
    assert_string_equal(run_on(file, "flame FILE -o - --wakers").out, "pool;main;lock 10000000\n");
    ASSERT_JSON_FIELDS(run_on(file, "top FILE --of off-cpu --json").out, "0/waker", "null");
    free(file.items);
}

static void idle_workers_are_left_out_and_counted(void **state) {
    (void)state;
    struct run run = pool_run(8);
    byte_array file = finish(&run);
    static const char *const views[] = {"top FILE --of off-cpu", "flame FILE -o - --of off-cpu",
                                        "hist FILE --of off-cpu"};
    for (size_t index = 0; index < COUNT_OF(views); index++) {
        struct outcome outcome = run_on(file, views[index]);
        assert_lacks(outcome.out, "take");
        assert_contains(outcome.err, "8.00 s of idle waiting in 8 threads is left out");
    }
    assert_contains(run_on(file, "hist FILE --of off-cpu").out, "600 ms in 4 waits");
    assert_contains(run_on(file, "report FILE").out, "8.00 s of idle waiting in 8 threads");
    assert_lacks(run_on(file, "report FILE").out, "take");
    assert_contains(run_on(file, "report FILE --idle").out, "take");
    assert_contains(run_on(file, "top FILE --of off-cpu --idle").out, "8.60 s in 12 waits");
    assert_contains(run_on(file, "top FILE --of off-cpu --thread 101").out, "take");
    assert_contains(run_on(file, "top FILE --of off-cpu --to 100ms").err, "800 ms of idle");
    free(file.items);
}

static void workers_that_are_held_up_are_not_idle(void **state) {
    (void)state;
    struct run run = pool_run(1);
    for (uint32_t index = 0; index < 2; index++) {
        WAIT(&run, add_thread(&run, 110 + index, "locked"), 0, 100, LOCK, "lock");
        WAIT(&run, add_thread(&run, 120 + index, "python"), 0, 100,
             "start;python3.11!?python3.11+0x4f92c0;libc.so.6!pthread_cond_timedwait", "lock");
        WAIT(&run, add_thread(&run, 130 + index, "starved"), 0, 100, TAKE, "preempted");
        uint32_t busy = add_thread(&run, 140 + index, "busy");
        WAIT(&run, busy, 0, 100, TAKE, "lock");
        builder_sample(&run.builder, 300 * MS, busy, "start", 200 * MS);
    }
    byte_array file = finish(&run);
    struct outcome outcome = run_on(file, "top FILE --of off-cpu");
    assert_contains(outcome.out, "2.40 s in 13 waits");
    assert_lacks(outcome.err, "idle");
    free(file.items);
}

static void the_report_also_omits_joins_and_sleeping_workers(void **state) {
    (void)state;
    struct run run = run_start();
    builder_sample(&run.builder, 100 * MS, run.main, "main", 100 * MS);
    WAIT(&run, run.main, 100, 500, "main;libc.so.6!pthread_join", "lock");
    WAIT(&run, run.main, 500, 1000, "main;libc.so.6!wait4", "child");
    for (uint32_t index = 0; index < 2; index++)
        WAIT(&run, add_thread(&run, 101 + index, "napper"), 0, 1000, "nap", "sleep");
    byte_array file = finish(&run);
    assert_contains(run_on(file, "report FILE").out,
                    "Off-CPU time: 0 ns\n  2.90 s of idle waiting in 3 threads is left out");
    ASSERT_JSON_FIELDS(run_on(file, "report FILE --json").out, "off_cpu/value", "0",
                       "off_cpu/idle_ns", "2900000000");
    assert_contains(run_on(file, "top FILE --of off-cpu").out, "2.90 s in 4 waits");
    free(file.items);
}

static void wall_time_is_on_and_off_the_cpu(void **state) {
    (void)state;
    struct run run = pool_run(2);
    byte_array file = finish(&run);
    ASSERT_JSON_FIELDS(run_on(file, "report FILE --json").out, "threads/0/tid", "100",
                       "threads/0/wall_ns", "1000000000", "threads/0/cpu_ns", "400000000",
                       "threads/0/off_cpu_ns", "600000000", "threads/1/idle_ns", "1000000000",
                       "thread_count", "3", "off_cpu/sampled", "false");
    ASSERT_JSON_FIELDS(run_on(file, "report FILE --json --from 500ms --to 700ms").out,
                       "threads/0/wall_ns", "200000000", "threads/0/off_cpu_ns", "200000000",
                       "off_cpu/value", "200000000", "off_cpu/count", "1");
    assert_contains(run_on(file, "report FILE").out, "1.00 s wall    400 ms on CPU    600 ms off");
    free(file.items);
}

static void sampled_waits_are_marked(void **state) {
    (void)state;
    struct run run = pool_run(0);
    builder_gap(&run.builder, GAP_SAMPLED, "off-cpu", 0, "waits come from /proc", 0);
    byte_array file = finish(&run);
    assert_contains(run_on(file, "top FILE --of off-cpu").out, "Off-CPU time (sampled)");
    assert_contains(run_on(file, "hist FILE --of off-cpu").out, "Off-CPU time (sampled)");
    assert_contains(run_on(file, "report FILE").out, "Off-CPU time (sampled)");
    assert_contains(run_on(file, "info FILE").out, "off-cpu (sampled)");
    ASSERT_JSON_FIELDS(run_on(file, "info FILE --json").out, "sampled_kinds/0", "off-cpu");
    assert_lacks(run_on(file, "top FILE").out, "sampled");
    free(file.items);
}

static byte_array io_file(void) {
    struct run run = run_start();
    builder_source(&run.builder, "io", "");
    builder_source(&run.builder, "cross-calls", "");
    builder_source(&run.builder, "faults", "");
    uint32_t disk = builder_kind(&run.builder, KIND_DISK, "bytes", SHAPE_SPAN);
    uint32_t calls = builder_kind(&run.builder, KIND_CROSS_CALLS, "count", SHAPE_EVENT);
    uint32_t probe = builder_kind(&run.builder, "probe:query", "nanoseconds", SHAPE_SPAN);
    builder_kind(&run.builder, KIND_NET, "bytes", SHAPE_SPAN);
    builder_kind(&run.builder, KIND_FAULTS, "count", SHAPE_EVENT);
    builder_source(&run.builder, "probes", "");
    builder_kind(&run.builder, "probe:never", "count", SHAPE_EVENT);
    builder_gap(&run.builder, GAP_LOST, "probes", 0, "", 7);
    const char *save = "main;save@db.c:7;libc.so.6!write";
    ADD(&run, disk, run.main, 0, 10, save, "/data/log", "write", .weight = 4096);
    ADD(&run, disk, run.main, 10, 40, save, "/data/log", "write", .weight = 100);
    ADD(&run, disk, run.main, 40, 240, "main;save@db.c:8", "/data/log", "fsync",
        .is_weightless = true);
    ADD(&run, calls, run.main, 5, 5, "main;commit@db.c:12;libc.so.6!munmap;[kernel]",
        "TLB shootdown", .weight = 1);
    ADD(&run, probe, run.main, 300, 303, "main", "SELECT 1");
    ADD(&run, probe, run.main, 400, 500, "main", "SELECT 2");
    return finish(&run);
}

static void io_has_bytes_calls_and_latency(void **state) {
    (void)state;
    byte_array file = io_file();
    ASSERT_JSON_FIELDS(run_on(file, "top FILE --of disk --json").out, "0/value", "4196", "0/count",
                       "2", "0/call", "write", "0/time_ns", "40000000", "0/mean_ns", "20000000",
                       "0/longest_ns", "30000000", "1/call", "fsync", "1/value", "0");
    ASSERT_JSON_FIELDS(run_on(file, "top FILE --of disk --json --weight time").out, "0/call",
                       "fsync", "0/value", "200000000", "1/bytes", "4196");
    // The first call's bytes lie before the range, and the second's latency is not cut by it.
    ASSERT_JSON_FIELDS(run_on(file, "top FILE --of disk --json --from 5ms --to 20ms").out,
                       "0/value", "100", "0/count", "1", "0/time_ns", "15000000", "0/mean_ns",
                       "30000000", "1", "absent");
    const char *histograms = run_on(file, "hist FILE --of disk").out;
    assert_contains(histograms, "by size: 4.10 KiB in 3 calls");
    assert_contains(histograms, "by latency: 240 ms in 3 calls");
    free(file.items);
}

static void probes_and_cross_calls_have_labels(void **state) {
    (void)state;
    byte_array file = io_file();
    ASSERT_JSON_FIELDS(run_on(file, "hist FILE --of probe:query --json --name *2").out, "0/total",
                       "100000000", "1", "absent");
    ASSERT_JSON_FIELDS(run_on(file, "top FILE --of cross-calls --json").out, "0/line", "12",
                       "0/label", "TLB shootdown");
    assert_contains(run_on(file, "top FILE --of probe:query").err, "7 events were lost");
    assert_int_equal(run_on(file, "top FILE --of probe:never").status, 0);
    assert_int_equal(run_on(file, "top FILE --of probe:unknown").status, 1);
    const char *report = run_on(file, "report FILE").out;
    assert_contains(report, "Disk I/O: 240 ms in 3 calls, 4.10 KiB");
    assert_contains(report, "db.c:12  TLB shootdown");
    assert_contains(report, "SELECT 2");
    assert_contains(report, "none happened: net, faults, probe:never");
    assert_lacks(report, "Off-CPU");
    free(file.items);
}

static void a_script_owns_what_its_engine_does_for_it(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"node!main;" JIT "load@node:fs:1;" JIT "free@/app.js:3;" JIT
         "Builtin:Sort;node!v8::Heap::Collect",
         "free"},
        {"node!main;" JIT "run@/app.js:3;" JIT "read@node:fs:9;libc.so.6!read", "run"},
        {"node!main;" JIT "Builtin:JSEntry;" JIT "load@node:fs:1;node!v8::Parse", "v8::Parse"},
        {"node!main;" JIT "run@/app.js:3;node!v8::Call;addon.node!hash@hash.c:4", "hash"},
        {JIT "App.run@App.java:3>App.add@App.java:8>Map.put@java/util/Map.java:1;libjvm.so!gc",
         "App.add"},
        {JIT "f@/app.py:0;python3.12!eval;" JIT "dumps@/usr/lib/python3.12/json/e.py:0", "f"},
        {JIT "f@/app.py:0;" JIT "g@/usr/lib/python3/dist-packages/g.py:0;python3.12!eval", "g"},
        {"main@jit.c:5;" JIT "generated", "generated"},
        {JIT "run@/app.js:3;[wick]", "[wick]"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct run run = run_start();
        builder_sample(&run.builder, MS, run.main, cases[index][0], MS);
        byte_array file = finish(&run);
        ASSERT_JSON_FIELDS(run_on(file, "top FILE --json").out, "0/function", cases[index][1]);
        free(file.items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_have_their_wakers),
        cmocka_unit_test(a_waker_that_is_no_stack_is_unknown),
        cmocka_unit_test(idle_workers_are_left_out_and_counted),
        cmocka_unit_test(workers_that_are_held_up_are_not_idle),
        cmocka_unit_test(the_report_also_omits_joins_and_sleeping_workers),
        cmocka_unit_test(wall_time_is_on_and_off_the_cpu),
        cmocka_unit_test(sampled_waits_are_marked),
        cmocka_unit_test(io_has_bytes_calls_and_latency),
        cmocka_unit_test(probes_and_cross_calls_have_labels),
        cmocka_unit_test(a_script_owns_what_its_engine_does_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
