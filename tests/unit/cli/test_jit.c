// The reading commands on a JIT's recording. The answers are worked out from fixtures/jit.h.
#include "fixtures/jit.h"
#include "fixtures/testing.h"
#include "run.h"

static struct outcome run_jit(const char *line) {
    byte_array recording = jit_recording();
    struct outcome outcome = run_on(recording, line);
    free(recording.items);
    return outcome;
}

static void flame_folds_by_scope(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"flame FILE -o - --of wall",
         "jit 2000000\njit;optimise 8000000\njit;optimise;inline 15000000\n"
         "jit;optimise;inline;inline 5000000\njit;parse 15000000\n"},
        {"flame FILE -o - --of wall --unit 3", "jit;parse 5000000\n"},
        {"flame FILE -o - --of wall --from 21ms --to 27ms --collapse-recursion",
         "jit;optimise 1000000\njit;optimise;inline 5000000\n"},
        {"flame FILE -o - --of regions --category syntax", "jit;parse;syntax 2\n"},
        {"flame FILE -o - --frames scopes --unit 2", "jit;optimise 2000000\n"},
        {"flame FILE -o - --of peak --category heap --frames scopes", "jit;optimise 300\n"},
        {"flame FILE -o - --of peak --collapse-recursion",
         "jit;optimise;inline 9000\njit;parse 200\n"},
        {"flame FILE -o - --of peak --from 27ms --category graph --measure allocated",
         "jit;optimise;inline 4032\n"},
        {"flame FILE -o - --of live --to 41ms --measure backing", "jit;optimise;inline 400\n"},
        {"flame FILE -o - --of gc --weight bytes", "jit;main;call;minor 4096\n"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        assert_string_equal(run_jit(cases[index][0]).out, cases[index][1]);
    assert_contains(run_jit("flame FILE -o - --of peak --frames code").err,
                    "only if the source heap");
    assert_lacks(run_jit("flame FILE -o - --of peak --category heap").err, "only if");
}

#define ASSERT_FIELDS(line, ...) ASSERT_JSON_FIELDS(run_jit(line).out, __VA_ARGS__)

static void top_has_places_counts_and_details(void **state) {
    (void)state;
    ASSERT_FIELDS("top FILE --json --of wall", "0/function", "inline", "0/file", "/src/inline.c",
                  "0/line", "7", "0/value", "20000000", "0/count", "2", "1/count", "2",
                  "3/function", "[no scope]", "3/count", "0");
    ASSERT_FIELDS("top FILE --json --of dispatch", "0/target", "add_int", "0/count", "7",
                  "1/target", "add_any", "2", "absent");
    ASSERT_FIELDS("top FILE --json --of convert", "0/implicit", "true", "0/bytes", "48",
                  "1/implicit", "false", "1/bytes", "16");
}

static void compilations_are_listed_before_their_process(void **state) {
    (void)state;
    ASSERT_FIELDS("units FILE --json", "0/name", "fib", "0/peak_requested", "9200",
                  "0/peak_allocated", "9320", "0/peak_backing", "1500", "0/regions", "2001",
                  "1/finished", "false", "2/kind", "process", "2/peak_requested", "300");
    ASSERT_FIELDS("units FILE --json --sort time", "0/kind", "compilation", "2/id", "1");
    ASSERT_FIELDS("units FILE --json --kind process", "0/regions", "2002", "1", "absent");
    ASSERT_FIELDS("units FILE --json --kind compilation --category syntax", "0/regions", "1",
                  "0/peak_requested", "200", "2", "absent");
    assert_contains(run_jit("units FILE --name small").out, "unfinished");
    assert_contains(run_jit("units FILE -n 2").err, "--kind process");
}

static void histograms_have_whole_values_in_half_open_buckets(void **state) {
    (void)state;
    ASSERT_FIELDS("hist FILE --json --name par*", "0/low", "4194304", "0/high", "8388608",
                  "0/count", "1", "0/total", "5000000", "1/total", "10000000", "2", "absent");
    ASSERT_FIELDS("hist FILE --json --of wall", "0/count", "2", "1/count", "1", "2/count", "2", "3",
                  "absent");
    ASSERT_FIELDS("hist FILE --json --name inline --from 23ms --to 26ms", "0/total", "5000000", "1",
                  "absent");
    ASSERT_FIELDS("hist FILE --json --of alloc --unit 2", "0/low", "16", "0/count", "10", "1/count",
                  "0", "5/count", "4", "8/low", "4096", "9", "absent");
    ASSERT_FIELDS("hist FILE --json --of alloc --category heap", "0/low", "256", "1", "absent");
    ASSERT_FIELDS("hist FILE --json --of gc", "0/high", "1024", "0/count", "1", "1/count", "1");
    ASSERT_FIELDS("hist FILE --json --of gc --name major", "0/low", "1024", "1", "absent");
    ASSERT_FIELDS("hist FILE --json --of gc --weight bytes", "0/low", "0", "0/high", "1");
    assert_contains(run_jit("hist FILE --name pars").err, "matches 'pars'");
    assert_contains(run_jit("hist FILE --of alloc --measure allocated").err, "at their mean");
    assert_lacks(run_jit("hist FILE --of alloc").err, "at their mean");
}

static void assert_in_order(const char *text, const char *const *parts) {
    for (; *parts; parts++) {
        assert_contains(text, *parts);
        text = strstr(text, *parts);
    }
}

static void the_report_leads_with_compilations(void **state) {
    (void)state;
    assert_in_order(run_jit("report FILE").out,
                    (const char *[]){"Compilations: 2, 1 unfinished\n", "level=hot",
                                     "Phases: 45.0 ms",
                                     "Peak memory in regions: 8.98 KiB in 15 blocks, at 0.026s",
                                     "Unit 2 (fib) creates 2,001 regions", "in inline", "CPU time",
                                     "Peak heap and mappings: 300 B", NULL});
    ASSERT_FIELDS("report FILE --json", "too_many_regions/unit", "2", "too_many_regions/median",
                  "1", "account", "regions", "unit", "null", "process_peak/value", "300");
    ASSERT_FIELDS("report FILE --json --from 24ms", "too_many_regions", "null");
}

static void a_units_report_has_its_phases_chart_and_counters(void **state) {
    (void)state;
    assert_in_order(
        run_jit("report FILE --unit 2").out,
        (const char *[]){"fib\nlevel=hot\n", "   70.0%   28.0 ms  optimise ",
                         "   50.0%   20.0 ms    inline  2×", "   25.0%   10.0 ms  parse ",
                         "all     8.98 KiB  │                       █\n", "syntax     200 B",
                         "Regions created: 2,001", "70  nodes  between 70 and 90", NULL});
    ASSERT_FIELDS("report FILE --json --unit 2", "unit/tags/level", "hot", "phases/0/self_ns",
                  "8000000", "phases/1/depth", "1", "phases/1/count", "2", "counters/0/last", "70",
                  "series/step_ns", "400000", "series/values/39", "4200", "series/values/40",
                  "9200", "series/values/41", "4200", "series/categories/1/name", "syntax");
    ASSERT_FIELDS("report FILE --json --unit 3", "counters/0", "absent");
    assert_contains(run_jit("report FILE --unit 3").out, "an unfinished compilation");
}

static void every_view_tells_of_misuse(void **state) {
    (void)state;
    static const char *const lines[] = {"report FILE", "units FILE", "hist FILE --name *",
                                        "top FILE --of peak", "flame FILE -o - --unit 2"};
    for (size_t index = 0; index < COUNT_OF(lines); index++)
        assert_contains(run_jit(lines[index]).err,
                        "2 calls of wick.h made no sense (an end without a begin)");
}

int main(void) {
    unsetenv("COLUMNS");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flame_folds_by_scope),
        cmocka_unit_test(top_has_places_counts_and_details),
        cmocka_unit_test(compilations_are_listed_before_their_process),
        cmocka_unit_test(histograms_have_whole_values_in_half_open_buckets),
        cmocka_unit_test(the_report_leads_with_compilations),
        cmocka_unit_test(a_units_report_has_its_phases_chart_and_counters),
        cmocka_unit_test(every_view_tells_of_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
