// The reading commands on the sample recording: what they print, where, and how they exit.
#include "fixtures/builder.h"
#include "fixtures/sample.h"
#include "fixtures/testing.h"
#include "run.h"

#include <stdio.h>
#include <unistd.h>

static void flame_folds_each_kind(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"flame FILE -o - --pid 200 --to 50ms",
         "cc1;main;parse 5000000\ncc1;main;parse;lex;strlen 2000000\n"},
        {"flame - -o - --thread make --weight count", "make;libz.so+0x10 1\n"},
        {"flame FILE -o - --of peak --category heap",
         "cc1;main;parse 3000\ncc1;main;parse;lex 1000\nmake;read_rules 100\n"},
        {"flame FILE -o - --of alloc --category heap --from 25ms --measure allocated --reverse",
         "lex;parse;main;cc1 1016\n"},
        {"flame FILE -o - --of live --category heap --unit 2 --lines",
         "cc1;main (main.c:5);parse (parse.c:10) 1000\n"},
        {"flame FILE -o - --of live --category heap --to 95ms", "make;read_rules 100\n"},
        {"flame FILE -o - --of peak --unit 3 --measure backing", "cc1;optimise;inline;Node 2048\n"},
        {"flame FILE -o - --of peak --category mmap", ""},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct outcome outcome = run(cases[index][0]);
        assert_int_equal(outcome.status, 0);
        assert_string_equal(outcome.out, cases[index][1]);
    }
}

static void json_has_the_promised_fields(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"top FILE --json", "0/function", "parse"},
        {"top FILE --json", "0/file", "/src/parse.c"},
        {"top FILE --json", "0/line", "10"},
        {"top FILE --json", "1/value", "4000000"},
        {"top FILE --json", "1/count", "2"},
        {"top FILE --json -n 1", "1", "absent"},
        {"top FILE --json --of alloc --unit 3", "0/label", "Node"},
        {"units FILE --json", "1/name", "cc1 -O2 a.c"},
        {"units FILE --json", "1/kind", "process"},
        {"units FILE --json", "1/time_ns", "80000000"},
        {"units FILE --json", "1/cpu_ns", "10000000"},
        {"units FILE --json", "1/peak_requested", "4000"},
        {"units FILE --json", "1/peak_allocated", "4040"},
        {"units FILE --json", "1/peak_backing", "8192"},
        {"units FILE --json --from 80ms", "0/peak_backing", "8192"},
        {"units FILE --json", "1/peak_time_ns", "30000000"},
        {"units FILE --json", "0/kind", "compilation"},
        {"units FILE --json", "0/tags/level", "hot"},
        {"units FILE --json", "0/regions", "0"},
        {"units FILE --json --sort time", "1/id", "1"},
        {"units FILE --json --name f?b", "0/peak_backing", "2048"},
        {"units FILE --json --name f?b", "1", "absent"},
        {"info FILE --json", "format", "1"},
        {"info FILE --json", "complete", "true"},
        {"info FILE --json", "lost_events", "9"},
        {"info FILE --json", "truncated_stacks", "1"},
        {"info FILE --json", "unmatched_frees", "7"},
        {"info FILE --json", "sources/1", "heap"},
        {"info FILE --json", "rooted_share", "0.75"},
        {"info FILE --json", "rooted_time_share", "0.727273"},
        {"info FILE --json", "poorly_rooted/0/cpu_ns", "10000000"},
        {"info FILE --json", "poorly_rooted/0/rooted_time_share", "0.7"},
        {"info FILE --json", "poorly_rooted/1", "absent"},
        {"info FILE --json", "modules_without_names/0/debug_package", "zlib1g-dbgsym"},
        {"report FILE --json --category heap", "peak/time_ns", "30000000"},
        {"report FILE --json --category heap", "live/value", "1100"},
        {"report FILE --json", "unsampled_cpu_ns", "50000000"},
        {"report FILE --json --pid 200", "unsampled_cpu_ns", "0"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        assert_string_equal(json_at(run(cases[index][0]).out, cases[index][1]), cases[index][2]);
}

static void the_report_leads_with_answers(void **state) {
    (void)state;
    const char *rest = run("report FILE --category heap").out;
    static const char *const in_order[] = {
        "Compilations: 1\n",
        "fib",
        "CPU time: 11.0 ms in 4 samples\n   45.5%   5.00 ms  parse ",
        "Peak memory: 4.00 KiB in 6 blocks, at 0.030s",
        "Never freed: 1.07 KiB in 2 blocks",
        "36.4% of CPU time is in unnamed functions of libz.so: install zlib1g-dbgsym",
        "50.0 ms more CPU time"};
    for (size_t index = 0; index < COUNT_OF(in_order); index++) {
        assert_contains(rest, in_order[index]);
        rest = strstr(rest, in_order[index]);
    }
}

static void without_compilations_the_report_lists_processes(void **state) {
    (void)state;
    const char *report = run("report FILE --to 45ms --category heap").out;
    assert_contains(report, "Units: 2, hungriest first");
    assert_contains(report, "cc1 -O2 a.c");
}

static void a_view_says_only_what_touches_it(void **state) {
    (void)state;
    assert_string_equal(run("top FILE").err,
                        "wick: cpu: 9 events were lost\n"
                        "wick: cpu: 1 stack is truncated, and starts at [truncated]\n"
                        "wick: the kernel counted 50.0 ms more CPU time than the samples hold\n");
    assert_lacks(run("top FILE --unit 1").err, "truncated");
    assert_lacks(run("top FILE --unit 1").err, "kernel counted");
    assert_contains(run("top FILE --of peak --category heap").err, "heap: 7 frees are unmatched");
    assert_contains(run("top FILE --of peak --pid 100").err, "heap: 3 frees are unmatched");
    assert_lacks(run("top FILE --of peak --pid 100").err, "lost");
    assert_contains(run("top FILE --from 99ms").err, "the selection has no samples");

    byte_array bytes = sample_recording();
    bytes.items[bytes.count - 1] ^= 1;
    assert_int_equal(run_on(bytes, "top FILE").status, 1);
    assert_contains(run_on(bytes, "top FILE --salvage").err, "was salvaged");
    bytes.count--;
    assert_contains(run_on(bytes, "units FILE").err, "is cut off at 0.100s");
    assert_string_equal(json_at(run_on(bytes, "info FILE --json").out, "complete"), "false");
    free(bytes.items);
}

static void mistakes_get_their_cause_and_status(void **state) {
    (void)state;
    static const struct {
        int status;
        const char *line, *message;
    } cases[] = {
        {1, "top FILE --unit 4", "no unit 4; it has 1 to 3"},
        {1, "top FILE --unit 0", "no unit 0"},
        {1, "top FILE --pid 7", "no process 7; it has 100 (make), 200 (cc1)"},
        {1, "top FILE --thread gc", "no thread 'gc'; it has 100 (make), 200 (cc1)"},
        {1, "top FILE --of peak --category x", "it has heap, mmap, scratch"},
        {1, "top FILE --of leaks", "no kind 'leaks'; its kinds are: cpu, alloc, peak, live"},
        {1, "top FILE --of resident", "has no stacks"},
        {1, "top FILE --of peak --pid 100 --measure backing", "resident size, which has no stacks"},
        {1, "top FILE --weight bytes", "no bytes to weigh"},
        {1, "top FILE --of live --weight time", "no time to weigh"},
        {1, "top FILE --category heap", "--category selects memory"},
        {1, "top FILE --from 2s", "ends at 0.100s"},
        {1, "flame FILE -o /nonexistent/a.svg", "cannot write /nonexistent/a.svg: No such file"},
        {1, "info /nonexistent", "cannot read /nonexistent"},
        {2, "top FILE --from 5", "--from needs a time such as 1.5s or 200ms, not '5'"},
        {2, "top FILE --from 2ms --to 1ms", "--to is before --from"},
        {2, "top FILE --measure x", "requested, allocated or backing"},
        {2, "top FILE --of", "--of needs a value"},
        {2, "top FILE --json=1", "--json takes no value"},
        {2, "top FILE --colour", "option --colour"},
        {2, "top FILE -x", "unknown option -x"},
        {2, "top FILE other", "unexpected argument 'other'"},
        {2, "flame FILE -o a.png", "ends in .svg or .folded"},
        {1, "top FILE --of wall", "without the source scopes"},
        {1, "hist FILE --of peak", "--of alloc has the sizes"},
        {1, "hist FILE --of alloc --measure backing", "no backing of its own"},
        {1, "hist FILE --category heap", "--category selects memory"},
        {2, "units FILE --kind thread", "process or compilation"},
        {2, "units FILE --sort name", "memory or time"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct outcome outcome = run(cases[index].line);
        assert_contains(outcome.err, cases[index].message);
        assert_int_equal(outcome.status, cases[index].status);
        assert_string_equal(outcome.out, "");
    }
    struct outcome help = run("flame --help");
    assert_int_equal(help.status, 0);
    assert_contains(help.out, "  -o, --output OUT ");
}

static void a_missing_source_differs_from_an_idle_one(void **state) {
    (void)state;
    struct builder builder = builder_start();
    builder_source(&builder, "cpu", "");
    builder_gap(&builder, GAP_NOTE, "heap", 0, "the program is static", 0);
    trace_writer_property(builder.writer, PROPERTY_DELAY, "", 2 * MS);
    byte_array bytes = builder_bytes(&builder, 5 * MS);
    struct outcome outcome = run_on(bytes, "top FILE --of peak");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "without the source heap (the program is static); its kinds are");
    outcome = run_on(bytes, "top FILE");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "nothing before 0.002s was recorded (--delay)");
    assert_string_equal(json_at(run_on(bytes, "report FILE --json").out, "peak"), "null");
    free(bytes.items);
}

static void a_picture_has_the_notes_and_outlives_a_failure(void **state) {
    (void)state;
    char folder[] = "/tmp/wick-test-XXXXXX";
    assert_int_equal(chdir(mkdtemp(folder)), 0);
    assert_contains(run("flame FILE").err, "wrote flame.svg (11.0 ms in 4 samples)");
    assert_int_equal(run("flame FILE --unit 9").status, 1);
    static char picture[1 << 17];
    FILE *file = fopen("flame.svg", "r");
    assert_true(fread(picture, 1, sizeof picture - 1, file) > 0);
    fclose(file);
    assert_contains(picture, "CPU time: make all");
    assert_contains(picture, "9 events were lost");
    assert_int_equal(unlink("flame.svg"), 0);
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    unsetenv("COLUMNS");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flame_folds_each_kind),
        cmocka_unit_test(json_has_the_promised_fields),
        cmocka_unit_test(the_report_leads_with_answers),
        cmocka_unit_test(without_compilations_the_report_lists_processes),
        cmocka_unit_test(a_view_says_only_what_touches_it),
        cmocka_unit_test(mistakes_get_their_cause_and_status),
        cmocka_unit_test(a_missing_source_differs_from_an_idle_one),
        cmocka_unit_test(a_picture_has_the_notes_and_outlives_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
