// Every kind, range and filter, against a replay that knows nothing of blocks or checkpoints.
#include "fixtures/builder.h"
#include "fixtures/testing.h"
#include "query/histogram.h"
#include "query/memory/memory_chart.h"
#include "query/memory/series.h"
#include "query/stacks/profile.h"
#include "query/units.h"
#include "random_run.h"

enum {
    SEEDS = 12,
    QUERIES = 600,
};

// Mostly on a tick, where an error of one would show.
static uint64_t random_time(uint64_t *seed) {
    uint64_t time = random_below(seed, RUN_MILLISECONDS / 2 + 1) * 2 * MS;
    return time && !random_below(seed, 4) ? time - MS / 2 : time;
}

static struct filter random_filter(uint64_t *seed) {
    struct filter filter = {.from = random_below(seed, 3) ? random_time(seed) : 0};
    uint64_t to = random_time(seed);
    filter.to = (struct optional_number){to >= filter.from && random_below(seed, 4), to};
    if (!random_below(seed, 4))
        filter.pid = (struct optional_number){true, run_pid(random_below(seed, RUN_PROCESSES))};
    else if (!random_below(seed, 3))
        filter.unit = (struct optional_number){true, 1 + random_below(seed, RUN_UNITS)};
    if (!random_below(seed, 6))
        filter.thread = run_tids[random_below(seed, RUN_THREADS)];
    if (!random_below(seed, 4))
        filter.category = run_categories[random_below(seed, COUNT_OF(run_categories))];
    return filter;
}

static void compare_profile(const struct random_run *run, const struct query *query,
                            const struct run_answer *expected) {
    struct error error;
    struct selection selection;
    struct profile profile;
    assert_true(selection_make(&selection, run->trace, &query->filter, &error));
    assert_true(profile_make(&profile, &selection, query, &error));
    int64_t blocks[RUN_CLASSES] = {0};
    ARRAY_EACH (entry, profile.entries) {
        const struct run_class *class = &run->classes[entry->stack - 1];
        blocks[entry->stack - 1] = (int64_t)entry->count;
        assert_int_equal(entry->value, entry->count * class->block.bytes[query->measure]);
    }
    assert_int_equal(profile.total, expected->bytes);
    assert_memory_equal(blocks, expected->blocks, sizeof blocks);
    if (strcmp(query->kind, KIND_PEAK) == 0)
        assert_int_equal(profile.peak_time, expected->peak_time);
    profile_clear(&profile);
    selection_clear(&selection);
}

static void profiles_match_a_plain_replay(void **state) {
    const char *kind = *state;
    for (uint64_t first_seed = 0; first_seed < SEEDS; first_seed++) {
        struct random_run run = random_run_make(first_seed);
        uint64_t seed = first_seed;
        for (int round = 0; round < QUERIES; round++) {
            struct query query = {kind, random_filter(&seed), .frames = FRAMES_CODE};
            bool is_of_regions = random_run_answer(&run, &query, ACCOUNT_COUNT).is_of_regions;
            query.measure = random_below(&seed, is_of_regions ? MEASURE_COUNT : MEASURE_BACKING);
            struct run_answer expected = random_run_answer(&run, &query, ACCOUNT_COUNT);
            compare_profile(&run, &query, &expected);
        }
        random_run_clear(&run);
    }
}

static void compare_unit(const struct random_run *run, const struct unit_row *row,
                         struct filter filter, uint64_t to) {
    // The list's range, not the one that choosing this unit would give.
    filter.unit = (struct optional_number){true, row->unit->id};
    filter.to = (struct optional_number){true, to - 1};
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++) {
        struct query query = {KIND_PEAK, filter, .measure = measure};
        struct run_answer expected = random_run_answer(run, &query, row->account);
        assert_int_equal(row->peaks[measure].bytes, expected.bytes);
        if (expected.bytes)
            assert_int_equal(row->peaks[measure].time, expected.peak_time);
    }
}

static void unit_peaks_match_a_plain_replay(void **state) {
    (void)state;
    size_t compared = 0;
    for (uint64_t first_seed = 0; first_seed < SEEDS; first_seed++) {
        struct random_run run = random_run_make(first_seed);
        uint64_t seed = first_seed;
        for (int round = 0; round < QUERIES / 10; round++) {
            struct error error;
            struct filter filter = random_filter(&seed);
            struct selection selection;
            struct units units;
            assert_true(selection_make(&selection, run.trace, &filter, &error));
            assert_true(units_make(&units, &selection, (struct unit_listing){0}, &error));
            ARRAY_EACH (row, units.rows)
                compare_unit(&run, row, filter, selection.to);
            compared += units.rows.count;
            units_clear(&units);
            selection_clear(&selection);
        }
        random_run_clear(&run);
    }
    assert_true(compared > 1000);
}

// Each bucket is the peak of its own range. The last is left out: it takes in the very end.
static size_t compare_line(const struct random_run *run, struct query query,
                           const struct series *series, const struct series_line *line,
                           enum trace_account account) {
    query.filter.category = line->category ? line->category : query.filter.category;
    assert_int_equal(line->peak, random_run_answer(run, &query, account).bytes);
    for (size_t bucket = 0; bucket + 1 < series->bucket_count; bucket++) {
        query.filter.from = series->start + bucket * series->step;
        query.filter.to = (struct optional_number){true, query.filter.from + series->step};
        assert_int_equal(line->values[bucket], random_run_answer(run, &query, account).bytes);
    }
    return line->peak ? series->bucket_count - 1 : 0;
}

// Each column is the peak of its own range, and its layers are who holds that peak.
static void compare_column(const struct random_run *run, struct query query,
                           const struct memory_chart *chart, size_t column) {
    query.filter.from = chart->columns.start + column * chart->columns.step;
    if (column + 1 < chart->columns.count)
        query.filter.to = (struct optional_number){true, query.filter.from + chart->columns.step};
    struct run_answer expected = random_run_answer(run, &query, ACCOUNT_COUNT);
    assert_int_equal(chart->totals[query.measure][column], expected.bytes);
    uint64_t sum = 0;
    ARRAY_EACH (layer, chart->layers) {
        int64_t held = 0;
        for (unsigned class = 0; class < RUN_CLASSES; class ++)
            if (strcmp(run_categories[run->classes[class].category], layer->category) == 0)
                held += expected.blocks[class] * run->classes[class].block.bytes[query.measure];
        assert_int_equal(layer->values[column], held);
        sum += layer->values[column];
    }
    assert_int_equal(sum, expected.bytes);
}

static void charts_match_a_plain_replay(void **state) {
    (void)state;
    for (uint64_t first_seed = 0; first_seed < SEEDS; first_seed++) {
        struct random_run run = random_run_make(first_seed);
        uint64_t seed = first_seed;
        for (int round = 0; round < QUERIES / 20; round++) {
            struct error error;
            struct query query = {KIND_PEAK, random_filter(&seed), .measure = round % 2};
            struct selection selection;
            struct memory_chart chart;
            struct memory_peak peak;
            assert_true(selection_make(&selection, run.trace, &query.filter, &error));
            assert_true(memory_chart_make(&chart, &selection, query.measure, 13, &error));
            assert_true(memory_peak_find(&peak, &selection, query.measure, &error));
            struct run_answer expected = random_run_answer(&run, &query, ACCOUNT_COUNT);
            assert_int_equal(peak.bytes, expected.bytes);
            assert_int_equal(peak.time, expected.peak_time);
            for (size_t column = 0; column < chart.columns.count; column++)
                compare_column(&run, query, &chart, column);
            memory_chart_clear(&chart);
            selection_clear(&selection);
        }
        random_run_clear(&run);
    }
}

static void series_match_a_plain_replay(void **state) {
    (void)state;
    size_t compared = 0;
    for (uint64_t first_seed = 0; first_seed < SEEDS; first_seed++) {
        struct random_run run = random_run_make(first_seed);
        uint64_t seed = first_seed;
        for (int round = 0; round < QUERIES / 10; round++) {
            struct error error;
            struct query query = {KIND_PEAK, random_filter(&seed),
                                  .measure = random_below(&seed, MEASURE_COUNT)};
            struct selection selection;
            struct series series;
            size_t buckets = 1 + random_below(&seed, 20);
            assert_true(selection_make(&selection, run.trace, &query.filter, &error));
            assert_true(series_make(&series, &selection, query.measure, buckets, &error));
            assert_in_range(series.bucket_count, 1, buckets);
            compare_line(&run, query, &series, &series.total, selection.account);
            ARRAY_EACH (line, series.categories)
                compared += compare_line(&run, query, &series, line, selection.account);
            series_clear(&series);
            selection_clear(&selection);
        }
        random_run_clear(&run);
    }
    assert_true(compared > 1000);
}

static void compare_sizes(const struct random_run *run, const struct query *query) {
    struct error error;
    struct selection selection;
    struct histogram histogram;
    assert_true(selection_make(&selection, run->trace, &query->filter, &error));
    assert_true(histogram_make(&histogram, &selection, query, NULL, &error));
    struct run_answer expected = random_run_answer(run, query, ACCOUNT_COUNT);
    assert_int_equal(histogram.total, expected.bytes);
    for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        int64_t count = 0;
        for (unsigned class = 0; class < RUN_CLASSES; class ++) {
            uint64_t size = (uint64_t)run->classes[class].block.bytes[query->measure];
            if (size >= histogram_low(bucket) && size < histogram_high(bucket))
                count += expected.blocks[class];
        }
        assert_int_equal(histogram.buckets[bucket].count, count);
    }
    selection_clear(&selection);
}

static void sizes_match_a_plain_replay(void **state) {
    (void)state;
    for (uint64_t first_seed = 0; first_seed < SEEDS; first_seed++) {
        struct random_run run = random_run_make(first_seed);
        uint64_t seed = first_seed;
        for (int round = 0; round < QUERIES / 10; round++)
            compare_sizes(&run,
                          &(struct query){KIND_ALLOC, random_filter(&seed), .measure = round % 2});
        random_run_clear(&run);
    }
}

// One of its four blocks is malformed, so a query succeeds only if it never decodes that block.
static struct trace *trace_with_bad_block(int bad_block) {
    struct builder builder = builder_start();
    uint32_t context = builder_process(&builder, 1, "a", "a", 0, 40 * MS);
    uint32_t class = builder_class(&builder, context, "f", 10);
    struct error error;
    int64_t held = 0;
    for (int block = 0; block < 4; block++) {
        int rise = block == 2 ? 9 : 2;
        builder_change(&builder, (10 * block + 1) * MS, class, 10, rise);
        builder_change(&builder, (10 * block + 2) * MS, class, 10, 1 - rise);
        if (block == bad_block)
            bytes_append_varint(&builder.changes->bytes, CHANGE_FIRST_CLASS - 1);
        held++;
        struct trace_holding holding = {class, {held, {10 * held, 18 * held}}};
        assert_true(trace_writer_checkpoint(builder.writer, 0, &holding, 1, &error));
    }
    return builder_trace(&builder, 40 * MS);
}

static bool weighs(const struct trace *trace, struct query query, uint64_t total) {
    struct error error;
    struct selection selection;
    struct profile profile;
    assert_true(selection_make(&selection, trace, &query.filter, &error));
    bool made = profile_make(&profile, &selection, &query, &error);
    if (made)
        assert_int_equal(profile.total, total);
    else
        assert_contains(error.message, "is malformed");
    profile_clear(&profile);
    selection_clear(&selection);
    return made;
}

static void checkpoints_and_maxima_spare_blocks(void **state) {
    (void)state;
    struct trace *trace = trace_with_bad_block(1);
    assert_false(weighs(trace, (struct query){.kind = KIND_ALLOC}, 0));
    assert_true(weighs(trace, (struct query){.kind = KIND_PEAK}, 110));
    assert_true(weighs(trace, (struct query){KIND_ALLOC, .filter.from = 20 * MS}, 110));
    assert_true(weighs(trace, (struct query){KIND_PEAK, .filter.from = 30 * MS}, 50));
    assert_true(weighs(trace, (struct query){KIND_LIVE, .filter.to = {true, 25 * MS}}, 30));
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"alloc matches a plain replay", profiles_match_a_plain_replay, NULL, NULL, KIND_ALLOC},
        {"peak matches a plain replay", profiles_match_a_plain_replay, NULL, NULL, KIND_PEAK},
        {"live matches a plain replay", profiles_match_a_plain_replay, NULL, NULL, KIND_LIVE},
        cmocka_unit_test(unit_peaks_match_a_plain_replay),
        cmocka_unit_test(charts_match_a_plain_replay),
        cmocka_unit_test(series_match_a_plain_replay),
        cmocka_unit_test(sizes_match_a_plain_replay),
        cmocka_unit_test(checkpoints_and_maxima_spare_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
