// The test for sampling noise, against seeded runs whose truth is known.
#include "fixtures/testing.h"
#include "query/comparison/noise.h"

#include <math.h>
#include <stdlib.h>

enum {
    SITES = 200,
    RUNS = 400,
};

static unsigned short seed[3] = {8, 8, 8};

// The arrivals of a Poisson process in a time of `mean`.
static uint64_t draw(double mean) {
    uint64_t count = 0;
    while ((mean += log(erand48(seed))) > 0)
        count++;
    return count;
}

// The runs with any real change among sites of weights 1/rank, of which the first grows by
// `factor`.
static unsigned alarms(uint64_t base_period, uint64_t current_period, double factor) {
    const uint64_t periods[SIDE_COUNT] = {base_period, current_period};
    const struct noise noise = {.sides = {{(double)base_period, .has_counts = true},
                                          {(double)current_period, .has_counts = true}}};
    unsigned found = 0;
    for (unsigned run = 0; run < RUNS; run++) {
        struct figures sites[SITES] = {0};
        size_t tests = 0;
        for (unsigned site = 0; site < SITES; site++) {
            for (enum side side = 0; side < SIDE_COUNT; side++) {
                double time = 4000.0 / (site + 1) * (side == SIDE_CURRENT && !site ? factor : 1);
                uint64_t count = draw(time / (double)periods[side]);
                figures_add(&sites[site], side, count * periods[side], count);
            }
            tests += noise_is_testable(&noise, &sites[site]);
        }
        bool any = false;
        for (unsigned site = 0; site < SITES; site++)
            any |= verdict_is_real(noise_judge(&noise, &sites[site], tests));
        found += any;
    }
    return found;
}

static void false_alarms_are_as_rare_as_stated(void **state) {
    (void)state;
    assert_in_range(alarms(10, 10, 1), 0, RUNS * NOISE_LEVEL);
    assert_in_range(alarms(100, 10, 1), 0, RUNS * NOISE_LEVEL);
    assert_in_range(alarms(10, 100, 1), 0, RUNS * NOISE_LEVEL);
}

static void half_as_much_again_is_found_in_400_samples(void **state) {
    (void)state;
    assert_in_range(alarms(10, 10, 1.5), RUNS * 95 / 100, RUNS);
}

static enum verdict judge(struct noise noise, uint64_t base, uint64_t current, size_t tests) {
    return noise_judge(&noise, &(struct figures){.values = {base, current}}, tests);
}

// The two-sided binomial probability of 100 against 139 is 0.014, and against 142 it is 0.008.
static void the_threshold_is_that_of_the_exact_test(void **state) {
    (void)state;
    const struct noise noise = {.sides = {{.weight = 1}, {.weight = 1}}};
    assert_int_equal(judge(noise, 100, 139, 1), VERDICT_NOISE);
    assert_int_equal(judge(noise, 100, 142, 1), VERDICT_GREW);
    assert_int_equal(judge(noise, 142, 100, 1), VERDICT_SHRANK);
    assert_int_equal(judge(noise, 100, 142, 10), VERDICT_NOISE);
    assert_in_range(noise_least_growth(&noise, 100, 1), 40, 42);
}

static void exact_figures_have_no_noise(void **state) {
    (void)state;
    assert_int_equal(judge((struct noise){0}, UINT64_MAX - 1, UINT64_MAX, 1000), VERDICT_GREW);
    assert_int_equal(judge((struct noise){.scale_to = 3, .scale_from = 1}, 5, 15, 1), VERDICT_SAME);
    const struct noise one_sampled = {.sides = {{.weight = 0}, {.weight = 1}}};
    assert_int_equal(judge(one_sampled, 100, 120, 1), VERDICT_NOISE);
    assert_int_equal(judge(one_sampled, 100, 130, 1), VERDICT_GREW);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_are_as_rare_as_stated),
        cmocka_unit_test(half_as_much_again_is_found_in_400_samples),
        cmocka_unit_test(the_threshold_is_that_of_the_exact_test),
        cmocka_unit_test(exact_figures_have_no_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
