// wick annotate and the dominant path, on small functions whose counts are worked out by hand.
#include "fixtures/builder.h"
#include "fixtures/testing.h"
#include "run.h"
#include "trace/function_code.h"

#include "base/text.h"

enum {
    START = 0x1000,
    ELSEWHERE = 0x9000,
};

// Each is on the line of its own number, from 1.
struct step {
    const char *bytes;
    size_t length;
    uint64_t count, taken;
    const char *inlined;
};

#define STEP(bytes, ...) \
    { bytes, sizeof(bytes) - 1, .count = __VA_ARGS__ }
#define TEST "\x85\xff"
#define NOP "\x90"
#define RET "\xc3"
#define JZ(distance) "\x74" distance

struct run {
    struct builder builder;
    uint32_t context, module, instructions, jumps;
    uint64_t start; // of the latest function
};

static struct run run_start(void) {
    struct run run = {.builder = builder_start()};
    builder_source(&run.builder, "cpu", "");
    builder_source(&run.builder, "instructions", "");
    run.context = builder_process(&run.builder, 100, "app", "./app", 0, 1000 * MS);
    run.module = builder_row(&run.builder, TABLE_MODULES, trace_module,
                             .path = builder_text(&run.builder, "/missing/app"));
    run.instructions = builder_kind(&run.builder, KIND_INSTRUCTIONS, "count", SHAPE_EVENT);
    run.jumps = builder_kind(&run.builder, KIND_JUMPS, "count", SHAPE_EVENT);
    return run;
}

static uint32_t stack_at(struct run *run, uint32_t parent, uint64_t address) {
    uint32_t location =
        builder_row(&run->builder, TABLE_LOCATIONS, trace_location, run->module, address);
    return builder_row(&run->builder, TABLE_STACKS, trace_stack, parent, location);
}

static void add_count(struct run *run, uint32_t kind, uint64_t offset, uint64_t count,
                      const char *label, uint64_t target) {
    struct trace_event event = {.time = MS,
                                .context = run->context,
                                .stack = stack_at(run, 0, run->start + offset),
                                .weight = count,
                                .count = count,
                                .label = builder_text(&run->builder, label),
                                .amount = target};
    if (count)
        trace_writer_event(run->builder.writer, kind, &event);
}

static void add_sample(struct run *run, uint32_t stack, uint64_t weight) {
    struct trace_event event = {MS, .context = run->context, stack, weight, .count = 1};
    trace_writer_event(run->builder.writer, run->builder.cpu, &event);
}

// It is counted if it has calls.
static void add_function(struct run *run, const char *name, uint64_t calls,
                         const struct step *steps) {
    struct function_code code = {.module = run->module, .is_counted = calls};
    byte_array bytes = {0};
    run->start += START;
    function_code_set_name(&code, name);
    add_count(run, run->jumps, 0, calls, LABEL_ENTRY, 0);
    for (uint32_t line = 1; steps->bytes; steps++, line++) {
        uint32_t place =
            function_code_add_place(&code, (struct code_place){0, name, "/missing/app.c", line});
        if (steps->inlined)
            place = function_code_add_place(
                &code, (struct code_place){place, steps->inlined, "/missing/app.h", 70});
        function_code_add_line(&code, run->start + bytes.count, place);
        add_count(run, run->instructions, bytes.count, calls ? steps->count : 0, "", 0);
        add_count(run, run->jumps, bytes.count, calls ? steps->taken : 0, "", 0);
        bytes_append(&bytes, steps->bytes, steps->length);
    }
    function_code_add_range(&code, run->start, bytes.items, bytes.count);
    function_code_sort(&code);
    assert_true(function_code_write(&code, run->builder.writer, UINT64_MAX));
    function_code_clear(&code);
    free(bytes.items);
}

#define FUNCTION(run, name, calls, ...) \
    add_function(run, name, calls, (const struct step[]){__VA_ARGS__, {0}})

static byte_array finish(struct run *run) {
    return builder_bytes(&run->builder, 1000 * MS);
}

static struct outcome finish_and_run(struct run *run, const char *line) {
    byte_array bytes = finish(run);
    struct outcome outcome = run_on(bytes, line);
    free(bytes.items);
    return outcome;
}

static void add_early_exit(struct run *run, const char *name, uint64_t calls, uint64_t slow) {
    FUNCTION(run, name, calls, STEP("\x53", calls), STEP(TEST, calls),
             STEP(JZ("\x0a"), calls, calls - slow), STEP("\xff\xc0", slow, .inlined = "helper"),
             STEP(TEST, slow), STEP(JZ("\x04"), slow, slow), STEP("\xff\xc8", 0), STEP(NOP, 0),
             STEP(NOP, 0), STEP("\x5b", calls), STEP(RET, calls));
}

static void rows_have_counts_and_targets(void **state) {
    (void)state;
    struct run run = run_start();
    add_early_exit(&run, "find", 5493, 1);
    const char *json = finish_and_run(&run, "annotate FILE find --json").out;
    ASSERT_JSON_FIELDS(json, "0/text", "push %rbx", "0/calls", "5493", "2/offset", "3", "2/address",
                       "4099", "2/text", "je +f", "2/count", "5493", "2/taken", "5492",
                       "2/targets/0/offset", "15", "2/line", "3", "3/inlined", "helper", "3/file",
                       "/missing/app.h", "6/count", "0", "10/module", "/missing/app");
}

static void the_listing_marks_what_never_ran(void **state) {
    (void)state;
    struct run run = run_start();
    add_early_exit(&run, "find", 5493, 1);
    byte_array bytes = finish(&run);
    struct outcome outcome = run_on(bytes, "annotate FILE find");
    assert_contains(outcome.out, "5,493   +3 ┌─   je +f");
    assert_contains(outcome.out, "taken 5,492 (>99.9%)");
    assert_contains(outcome.out, "never   +b │    dec %eax");
    assert_contains(outcome.out, "5,493   +f └>   pop %rbx");
    assert_contains(outcome.out, "app.h:70 [inlined helper]");
    assert_lacks(outcome.out, "\033");
    outcome = run_on(bytes, "annotate FILE find --syntax intel --brief");
    assert_contains(outcome.out, "push rbx");
    assert_contains(outcome.out, "3 instructions left out");
    assert_lacks(outcome.out, "dec");
    free(bytes.items);
}

static void a_narrow_listing_fits_and_keeps_its_ratios(void **state) {
    (void)state;
    struct run run = run_start();
    add_early_exit(&run, "find", 5493000000, 1);
    setenv("COLUMNS", "40", 1);
    char *out = allocate_copy(finish_and_run(&run, "annotate FILE find").out);
    unsetenv("COLUMNS");
    assert_contains(out, "taken 5,492,999,999");
    for (char *rest = out; rest;)
        assert_in_range(text_width(strsep(&rest, "\n")), 0, 40);
    free(out);
}

static void the_report_names_the_dominant_path(void **state) {
    (void)state;
    struct run run = run_start();
    add_early_exit(&run, "find", 5493, 1);
    byte_array bytes = finish(&run);
    const char *out = run_on(bytes, "report FILE").out;
    assert_contains(out, "  5,492 of 5,493 calls leave after 5 of 11 instructions, at line 3.");
    assert_contains(out, "worth trying");
    ASSERT_JSON_FIELDS(run_on(bytes, "report FILE --json").out,
                       "counted_functions/0/dominant_path/calls", "5492",
                       "counted_functions/0/dominant_path/frame_instructions", "2",
                       "counted_functions/0/dominant_path/exit_line", "11");
    free(bytes.items);
}

static void splitting_is_not_advised_without_cause(void **state) {
    (void)state;
    struct run run = run_start();
    add_early_exit(&run, "mixed", 10000, 3000);
    add_early_exit(&run, "rare", 100, 1);
    // The one slow call loops, and does nearly all the work.
    FUNCTION(&run, "lopsided", 5000, STEP(JZ("\x06"), 5000, 4999), STEP(NOP, 900000),
             STEP(NOP, 900000), STEP(TEST, 900000), STEP(JZ("\xfa"), 900000, 899999),
             STEP(RET, 5000));
    const char *out = finish_and_run(&run, "report FILE").out;
    assert_contains(out, "7,000 of 10,000 calls leave");
    assert_contains(out, "99 of 100 calls leave");
    assert_contains(out, "4,999 of 5,000 calls leave after 2 of 6");
    assert_lacks(out, "worth");
}

// The 10 and the 20 that fall through may be the same calls or others: 70 to 80 take both jumps.
static void paths_that_join_give_only_a_bound(void **state) {
    (void)state;
    struct run run = run_start();
    FUNCTION(&run, "twice", 100, STEP(JZ("\x01"), 100, 90), STEP(NOP, 10),
             STEP(JZ("\x01"), 100, 80), STEP(NOP, 20), STEP(RET, 100));
    FUNCTION(&run, "even", 100, STEP(JZ("\x01"), 100, 70), STEP(NOP, 30), STEP(JZ("\x01"), 100, 70),
             STEP(NOP, 30), STEP(RET, 100));
    byte_array bytes = finish(&run);
    assert_contains(run_on(bytes, "annotate FILE twice").out,
                    "At least 70 of 100 calls leave after 3 of 5");
    assert_lacks(run_on(bytes, "annotate FILE even").out, "leave");
    free(bytes.items);
}

static void a_loop_or_a_throw_is_not_an_exit(void **state) {
    (void)state;
    struct run run = run_start();
    FUNCTION(&run, "loops", 100, STEP(TEST, 1000), STEP(JZ("\xfc"), 1000, 900), STEP(RET, 100));
    FUNCTION(&run, "throws", 100, STEP("\xff\xd0", 100), STEP(RET, 60));
    byte_array bytes = finish(&run);
    assert_contains(run_on(bytes, "annotate FILE loops").out, "no loop-free path");
    const char *out = run_on(bytes, "annotate FILE throws").out;
    assert_contains(out, "\n60 of 100 calls leave after 2 of 2");
    assert_contains(out, "call *%rax");
    free(bytes.items);
}

static void an_indirect_jump_has_a_count_for_each_target(void **state) {
    (void)state;
    struct run run = run_start();
    FUNCTION(&run, "table", 10, STEP("\xff\xe0", 10), STEP(RET, 3), STEP(RET, 6));
    add_count(&run, run.jumps, 0, 4, "", START + 3);
    add_count(&run, run.jumps, 0, 3, "", START + 2);
    add_count(&run, run.jumps, 0, 2, "", START + 3);
    add_count(&run, run.jumps, 0, 1, "", 0);
    byte_array bytes = finish(&run);
    ASSERT_JSON_FIELDS(run_on(bytes, "annotate FILE table --json").out, "0/taken", "10",
                       "0/targets/2/offset", "3", "0/targets/2/count", "6");
    const char *out = run_on(bytes, "annotate FILE table").out;
    assert_contains(out, "to +3: 6 (60.0%)");
    assert_contains(out, "to another module: 1 (10.0%)");
    free(bytes.items);
}

static void samples_are_shares_and_never_counts(void **state) {
    (void)state;
    struct run run = run_start();
    FUNCTION(&run, "hot", 0, STEP(TEST, 0), STEP("\xff\xd0", 0), STEP(RET, 0));
    uint32_t calling = stack_at(&run, 0, START + 3);
    add_sample(&run, stack_at(&run, 0, START), 5 * MS);
    add_sample(&run, stack_at(&run, calling, START + 4), 2 * MS); // in a call of itself
    add_sample(&run, stack_at(&run, calling, ELSEWHERE), 3 * MS);
    add_sample(&run, stack_at(&run, 0, ELSEWHERE), 10 * MS);
    byte_array bytes = finish(&run);
    const char *json = run_on(bytes, "annotate FILE hot --json").out;
    assert_contains(json, "\"count\": null");
    ASSERT_JSON_FIELDS(json, "0/value", "5000000", "0/samples", "1", "1/value", "0",
                       "1/callee_value", "3000000", "2/value", "2000000");
    const char *out = run_on(bytes, "annotate FILE hot").out;
    assert_contains(out, "in callees, 50.0% of all");
    assert_contains(out, "30.0%  +2");
    assert_lacks(out, "never");
    assert_contains(run_on(bytes, "annotate FILE hot --of instructions").err, "was not counted");
    assert_lacks(run_on(bytes, "annotate FILE hot --from 5ms").out, "30.0%");
    free(bytes.items);
}

static void a_compilation_has_no_counts_of_its_own(void **state) {
    (void)state;
    struct run run = run_start();
    add_early_exit(&run, "find", 10, 1);
    builder_row(&run.builder, TABLE_UNITS, trace_unit, .kind = UNIT_COMPILATION, .process = 1,
                .parent = 1, .state = UNIT_FINISHED, .end = 5 * MS);
    byte_array bytes = finish(&run);
    struct outcome outcome = run_on(bytes, "annotate FILE find --unit 2");
    assert_lacks(outcome.out, "never");
    assert_contains(outcome.err, "not by compilation");
    assert_lacks(run_on(bytes, "report FILE --unit 2").out, "Counted");
    assert_contains(run_on(bytes, "annotate FILE find --unit 1").out, "9 of 10 calls");
    assert_contains(run_on(bytes, "annotate FILE find --from 2ms").err, "once a second");
    free(bytes.items);
}

static void names_globs_and_typos(void **state) {
    (void)state;
    struct run run = run_start();
    add_early_exit(&run, "table::find(int)", 10, 1);
    add_early_exit(&run, "table::find(int)", 20, 1);
    add_early_exit(&run, "other", 30, 1);
    builder_gap(&run.builder, GAP_NOTE, "instructions", 0,
                "other: 2 inlined copies are not counted", 1);
    builder_gap(&run.builder, GAP_NOTE, "instructions", 0, "tiny(int): not counted: too short", 1);
    byte_array bytes = finish(&run);
    struct outcome outcome = run_on(bytes, "annotate FILE table::find --json");
    assert_string_equal(outcome.err, "");
    ASSERT_JSON_FIELDS(outcome.out, "0/count", "20", "11/count", "10");
    outcome = run_on(bytes, "annotate FILE * --json");
    assert_contains(outcome.err, "2 inlined copies");
    ASSERT_JSON_FIELDS(outcome.out, "0/function", "other", "22/count", "10");
    outcome = run_on(bytes, "annotate FILE helper --json");
    assert_contains(outcome.err, "only inlined");
    ASSERT_JSON_FIELDS(outcome.out, "0/text", "inc %eax", "2/text", "inc %eax");
    outcome = run_on(bytes, "annotate FILE ohter");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "did you mean other?");
    assert_contains(run_on(bytes, "annotate FILE tiny").err, "too short");
    assert_int_equal(run_on(bytes, "annotate").status, 2);
    assert_int_equal(run_on(bytes, "annotate FILE other --syntax arm").status, 2);
    free(bytes.items);
}

static void any_bytes_can_be_listed(void **state) {
    (void)state;
    uint64_t seed = 7;
    for (int round = 0; round < 40; round++) {
        char noise[300];
        for (size_t index = 0; index < sizeof noise; index++)
            noise[index] = (char)random_below(&seed, 256);
        struct run run = run_start();
        FUNCTION(&run, "noise\033[2J", 5, {noise, sizeof noise, .count = 5});
        for (int row = 0; row < 200; row++)
            add_count(&run, row % 2 ? run.jumps : run.instructions,
                      random_below(&seed, sizeof noise), random_below(&seed, UINT64_MAX) << 24, "",
                      START + random_below(&seed, sizeof noise));
        struct outcome outcome = finish_and_run(&run, "annotate FILE noise*");
        assert_int_equal(outcome.status, 0);
        assert_lacks(outcome.out, "\033");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_have_counts_and_targets),
        cmocka_unit_test(the_listing_marks_what_never_ran),
        cmocka_unit_test(a_narrow_listing_fits_and_keeps_its_ratios),
        cmocka_unit_test(the_report_names_the_dominant_path),
        cmocka_unit_test(splitting_is_not_advised_without_cause),
        cmocka_unit_test(paths_that_join_give_only_a_bound),
        cmocka_unit_test(a_loop_or_a_throw_is_not_an_exit),
        cmocka_unit_test(an_indirect_jump_has_a_count_for_each_target),
        cmocka_unit_test(samples_are_shares_and_never_counts),
        cmocka_unit_test(a_compilation_has_no_counts_of_its_own),
        cmocka_unit_test(names_globs_and_typos),
        cmocka_unit_test(any_bytes_can_be_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
